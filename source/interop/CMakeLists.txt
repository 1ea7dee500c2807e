if(SPVFOLD_BUILD_PROGRAM)
  spvfold_add_layer(interop SOURCES spirv_tools.cpp stock_flags.cpp DEPENDS SPIRV-Tools-opt)
endif()
