spvfold_add_test(binary
  SOURCES control_flow_test.cpp newer_test.cpp reader_test.cpp
  DEPENDS spvfold_test_folding)
