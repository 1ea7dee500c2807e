if(NOT TARGET spirv-fold)
  return()
endif()

# Without a browser, the tests of the page are skipped.
add_test(NAME summary COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/summary_test.py")
set_tests_properties(summary PROPERTIES ENVIRONMENT
  "SPVFOLD_PROGRAM=$<TARGET_FILE:spirv-fold>;SPVFOLD_GLSLANG=${SPVFOLD_GLSLANG}")
