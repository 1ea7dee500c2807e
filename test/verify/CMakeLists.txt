spvfold_add_test(verify
  SOURCES batch_kernels_test.cpp compare_test.cpp machine_test.cpp pointers_test.cpp rounding_test.cpp
          stages_test.cpp
  DEPENDS spvfold_verify spvfold_test_support)
