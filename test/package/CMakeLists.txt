if(NOT TARGET spirv-fold OR NOT SPVFOLD_INSTALL)
  return()
endif()

# Built here too, so that they get the project's warnings and linters.
foreach(example build-step mini-compiler permutations preshader ubershader)
  add_subdirectory("${PROJECT_SOURCE_DIR}/examples/${example}" ${example})
endforeach()
foreach(program mini-compiler permutations preshader ubershader viewer)
  spvfold_configure_target(${program})
endforeach()

add_test(NAME example_preshader COMMAND preshader)
if(SPVFOLD_LAVAPIPE)
  set_tests_properties(example_preshader PROPERTIES ENVIRONMENT "VK_ICD_FILENAMES=${SPVFOLD_LAVAPIPE}")
endif()

get_target_property(tools_include_dir SPIRV-Tools-opt INTERFACE_INCLUDE_DIRECTORIES)
find_program(SPVFOLD_SPIRV_VAL spirv-val HINTS "${tools_include_dir}/../bin" REQUIRED)

foreach(suite installed build_step subproject)
  add_test(NAME package_${suite}
           COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py")
  set_tests_properties(package_${suite} PROPERTIES
    ENVIRONMENT "SPVFOLD_BUILD_DIR=${PROJECT_BINARY_DIR}"
    # Installing writes a manifest into the build folder.
    RESOURCE_LOCK install)
endforeach()
set_tests_properties(package_subproject PROPERTIES RESOURCE_LOCK "" COST 100)
