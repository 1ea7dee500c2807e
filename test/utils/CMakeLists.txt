add_test(NAME check_includes
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/check_includes_test.py")
add_test(NAME scripts COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.py")
set_tests_properties(scripts PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/utils")

# The page describes the current configuration. Debian's SPIR-V headers lack some of its opcodes.
if(TARGET spirv-fold AND conda_link_option)
  add_test(NAME rules_page
           COMMAND Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/utils/rules_page.py" --check
                   "$<TARGET_FILE:spirv-fold>")
endif()
