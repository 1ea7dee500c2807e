spvfold_add_test(rules
  SOURCES fold_fixture.cpp evaluation_test.cpp file_test.cpp ranges_test.cpp rewrite_test.cpp soundness_test.cpp
          vector_matrix_test.cpp
  DEPENDS spvfold_test_folding)
