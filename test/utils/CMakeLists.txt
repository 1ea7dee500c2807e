add_test(NAME check_includes
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/check_includes_test.py")
