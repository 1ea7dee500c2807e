if(SPVFOLD_BUILD_PROGRAM)
  spvfold_add_layer(interop SOURCES debug_info.cpp spirv_tools.cpp stock_flags.cpp DEPENDS spvfold_grammar)
  get_target_property(optimizer_type SPIRV-Tools-opt TYPE)
  if(optimizer_type STREQUAL "SHARED_LIBRARY" AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT SKBUILD)
    # See stock_passes.h. The program finds it by its run path.
    add_library(spvfold_stock MODULE debug_info.cpp stock_passes.cpp)
    spvfold_configure_target(spvfold_stock)
    target_link_libraries(spvfold_stock PRIVATE spvfold_grammar SPIRV-Tools-opt)
    set_target_properties(spvfold_stock PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(spvfold_interop spvfold_stock)
    target_compile_definitions(spvfold_interop PRIVATE
      SPVFOLD_STOCK_MODULE="$<TARGET_FILE_NAME:spvfold_stock>")
    target_link_libraries(spvfold_interop PUBLIC
      $<TARGET_PROPERTY:SPIRV-Tools-opt,INTERFACE_LINK_LIBRARIES> ${CMAKE_DL_LIBS})
  else()
    target_sources(spvfold_interop PRIVATE stock_passes.cpp)
    target_link_libraries(spvfold_interop PUBLIC SPIRV-Tools-opt)
  endif()
endif()

# For each program that links spvfold_interop.
function(spvfold_find_stock_passes target)
  if(TARGET spvfold_stock)
    set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "$<TARGET_FILE_DIR:spvfold_stock>")
  endif()
endfunction()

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
