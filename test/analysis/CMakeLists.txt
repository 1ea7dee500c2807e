spvfold_add_test(analysis SOURCES program_test.cpp DEPENDS spvfold_test_ir)
