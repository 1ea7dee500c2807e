spvfold_add_test(algebra
  SOURCES care_test.cpp forms_test.cpp harness.cpp promises_test.cpp quaternion_forms_test.cpp random_test.cpp
          rules_test.cpp vector_matrix_test.cpp
  DEPENDS spvfold_api spvfold_verify spvfold_test_shaders)
