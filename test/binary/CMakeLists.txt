spvfold_add_test(binary
  SOURCES control_flow_test.cpp newer_test.cpp reader_test.cpp ../passes/checked_fold.cpp
  DEPENDS spvfold_api spvfold_verify spvfold_test_support)
