if(NOT SPVFOLD_BUILD_PROGRAM)
  return()
endif()

set(parts "${PROJECT_BINARY_DIR}/generated/summary/page_parts.inc")
add_custom_command(OUTPUT "${parts}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${parts}" -P embed.cmake
  DEPENDS embed.cmake page.html page.css common.js overview.js shader.js page.js
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)

spvfold_add_layer(summary
  SOURCES module_text.cpp page.cpp summary.cpp "${parts}"
  DEPENDS spvfold_driver spvfold_interop)
