spvfold_add_layer(api
  SOURCES c_api.cpp compare.cpp preshader.cpp spvfold.cpp variants.cpp
  DEPENDS spvfold_driver)

# The public library: the layers' objects in one file, static or shared as BUILD_SHARED_LIBS says.
add_library(spvfold)
add_library(spvfold::spvfold ALIAS spvfold)
foreach(layer IN LISTS library_layers)
  target_sources(spvfold PRIVATE $<TARGET_OBJECTS:spvfold_${layer}>)
  add_dependencies(spvfold spvfold_${layer})
endforeach()
set_target_properties(spvfold PROPERTIES
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(spvfold PUBLIC cxx_std_20)
target_include_directories(spvfold PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
# These are paths of this machine. cmake/install.cmake gives an installation its own.
target_link_libraries(spvfold PRIVATE $<BUILD_INTERFACE:hwy::hwy> $<BUILD_INTERFACE:spvfold::sleef>)
target_link_options(spvfold INTERFACE "$<BUILD_INTERFACE:${conda_link_option}>")

if(BUILD_SHARED_LIBS AND WIN32)
  target_compile_definitions(spvfold_api PRIVATE SPVFOLD_EXPORTS)
  target_compile_definitions(spvfold INTERFACE SPVFOLD_DLL)
elseif(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(spvfold PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()
