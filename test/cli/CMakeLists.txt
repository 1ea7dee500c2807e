if(NOT TARGET spirv-fold)
  return()
endif()

# The spirv-opt of the same release as the library that spirv-fold links.
get_target_property(tools_include_dir SPIRV-Tools-opt INTERFACE_INCLUDE_DIRECTORIES)
find_program(SPVFOLD_SPIRV_OPT spirv-opt HINTS "${tools_include_dir}/../bin" REQUIRED)
find_program(SPVFOLD_GLSLANG glslangValidator HINTS "${tools_include_dir}/../bin" REQUIRED)

spvfold_add_test(cli
  SOURCES batch_test.cpp debug_info_test.cpp files_test.cpp flags_test.cpp pairs_test.cpp
          pipelines_test.cpp program.cpp results_test.cpp together_test.cpp values_test.cpp
          variants_test.cpp verify_test.cpp
  DEPENDS spvfold_api spvfold_test_support nlohmann_json::nlohmann_json)
add_dependencies(cli_test spirv-fold)
target_compile_definitions(cli_test PRIVATE
  SPVFOLD_CC="${CMAKE_C_COMPILER}"
  SPVFOLD_EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples"
  SPVFOLD_GLSLANG="${SPVFOLD_GLSLANG}"
  SPVFOLD_PROGRAM_DIR="$<TARGET_FILE_DIR:spirv-fold>"
  SPVFOLD_SPIRV_OPT="${SPVFOLD_SPIRV_OPT}")
