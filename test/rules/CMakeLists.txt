spvfold_add_test(rules
  SOURCES fold_fixture.cpp instances.cpp evaluation_test.cpp ranges_test.cpp rewrite_test.cpp soundness_test.cpp
          vector_matrix_test.cpp
  DEPENDS spvfold_api spvfold_test_support)
