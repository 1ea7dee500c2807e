if(SPVFOLD_BUILD_PROGRAM)
  spvfold_add_layer(interop
    SOURCES debug_info.cpp spirv_tools.cpp stock_flags.cpp
    DEPENDS spvfold_grammar SPIRV-Tools-opt)
endif()

if(TARGET spvfold_spirv_tools_internals)
  # Always static: it must bind to the very SPIRV-Tools that its user links.
  add_library(spvfold_pass STATIC fold_pass.cpp)
  add_library(spvfold::pass ALIAS spvfold_pass)
  spvfold_configure_target(spvfold_pass)
  set_target_properties(spvfold_pass PROPERTIES EXPORT_NAME pass)
  target_include_directories(spvfold_pass PRIVATE "${PROJECT_SOURCE_DIR}/source")
  target_link_libraries(spvfold_pass
    PUBLIC spvfold SPIRV-Tools-opt
    PRIVATE $<BUILD_INTERFACE:spvfold_spirv_tools_internals>)
endif()
