if(NOT TARGET spirv-fold)
  return()
endif()

# The tools of the same release as the library that spirv-fold links.
get_target_property(tools_include_dir SPIRV-Tools-opt INTERFACE_INCLUDE_DIRECTORIES)
find_program(SPVFOLD_SPIRV_AS spirv-as HINTS "${tools_include_dir}/../bin" REQUIRED)
find_program(SPVFOLD_SPIRV_DIS spirv-dis HINTS "${tools_include_dir}/../bin" REQUIRED)
find_program(SPVFOLD_SPIRV_VAL spirv-val HINTS "${tools_include_dir}/../bin" REQUIRED)
find_program(SPVFOLD_GLSLANG glslangValidator HINTS "${tools_include_dir}/../bin" REQUIRED)
find_program(SPVFOLD_SPIRV_CROSS spirv-cross HINTS "${PROJECT_SOURCE_DIR}/.deps/spirv-cross/usr/bin")

set(tools
  "--spirv-as=${SPVFOLD_SPIRV_AS}" "--spirv-dis=${SPVFOLD_SPIRV_DIS}"
  "--spirv-val=${SPVFOLD_SPIRV_VAL}" "--glslang=${SPVFOLD_GLSLANG}")
if(SPVFOLD_SPIRV_CROSS)
  list(APPEND tools "--spirv-cross=${SPVFOLD_SPIRV_CROSS}")
endif()

# Each file in each folder is a test, as in cases/faults/verify_after_freezing.frag.
file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*")
list(FILTER cases INCLUDE REGEX "/")
foreach(case IN LISTS cases)
  # The others are what a case links or loads.
  file(STRINGS "${case}" what REGEX "^(//|;) what: ")
  if(NOT what)
    continue()
  endif()
  add_test(NAME cases/${case}
           COMMAND Python3::Interpreter -B run_case.py "--spirv-fold=$<TARGET_FILE:spirv-fold>"
                   ${tools} ${case}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(cases/${case} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
