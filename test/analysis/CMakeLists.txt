spvfold_add_test(analysis SOURCES cost_test.cpp program_test.cpp DEPENDS spvfold_test_ir)
