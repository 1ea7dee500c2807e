# What the latest release promised. These tests gain cases with a release, and never lose or change one.

spvfold_add_test(release SOURCES api_test.cpp stored_test.cpp DEPENDS spvfold::spvfold)

if(TARGET spirv-fold)
  add_test(NAME release_program
           COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/program_test.py")
  set_tests_properties(release_program PROPERTIES ENVIRONMENT
    "SPVFOLD_PROGRAM=$<TARGET_FILE:spirv-fold>;SPVFOLD_IS_CURRENT=$<BOOL:${conda_link_option}>")
endif()
