spvfold_add_test(preshader SOURCES header_test.cpp placement_test.cpp split_test.cpp
  DEPENDS spvfold_test_folding spvfold_test_shaders)
target_compile_definitions(preshader_test PRIVATE
  SPVFOLD_CC="${CMAKE_C_COMPILER}" SPVFOLD_CXX="${CMAKE_CXX_COMPILER}"
  SPVFOLD_SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
