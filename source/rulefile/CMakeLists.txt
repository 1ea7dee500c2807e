spvfold_add_layer(rulefile
  SOURCES instances.cpp lexer.cpp parser.cpp rule_set.cpp soundness.cpp
  DEPENDS spvfold_bake)
