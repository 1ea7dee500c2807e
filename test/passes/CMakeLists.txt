spvfold_add_test(passes
  SOURCES checked_fold.cpp decorations_test.cpp limits_test.cpp walk_test.cpp
  DEPENDS spvfold_api spvfold_verify spvfold_test_support)
