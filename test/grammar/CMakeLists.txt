spvfold_add_test(grammar SOURCES grammar_test.cpp DEPENDS spvfold_grammar)
