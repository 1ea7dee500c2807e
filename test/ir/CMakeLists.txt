spvfold_add_test(ir SOURCES policy_test.cpp DEPENDS spvfold_ir)
