spvfold_add_test(rules
  SOURCES fold_fixture.cpp evaluation_test.cpp rewrite_test.cpp
  DEPENDS spvfold_api spvfold_test_support)
