spvfold_add_test(kernels SOURCES kernels_test.cpp DEPENDS spvfold_kernels)
