if(TARGET spvfold::pass)
  spvfold_add_test(pass SOURCES pass_test.cpp
                   DEPENDS spvfold::pass spvfold_spirv_tools_internals spvfold_test_support)
  target_include_directories(pass_test PRIVATE "${PROJECT_SOURCE_DIR}/source")
endif()
