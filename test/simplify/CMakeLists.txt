spvfold_add_test(simplify SOURCES limits_test.cpp walk_test.cpp DEPENDS spvfold_test_folding)
