spvfold_add_test(ir
  SOURCES checker_test.cpp editor_test.cpp policy_test.cpp printer_test.cpp
  DEPENDS spvfold_test_ir)
