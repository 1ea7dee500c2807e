# Language level and warnings, for every target of the project.
function(spvfold_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${SPVFOLD_UNITY_BUILD}
    UNITY_BUILD_BATCH_SIZE 0
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # Contraction would make results depend on the host's instruction set.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                           -ffp-contract=off $<$<BOOL:${SPVFOLD_WERROR}>:-Werror>)
  endif()
  if(MSVC)
    # 5030 is about the [[gnu::...]] attributes, which only tune inlining.
    target_compile_options(${target} PRIVATE /permissive- /utf-8 /fp:precise /bigobj /wd5030)
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^arm")
    # It notes each use of a calling convention that changed in GCC 7.1.
    target_compile_options(${target} PRIVATE -Wno-psabi)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]")
    # GCC bug 105329: this release sees an overlapping copy in every "text" + std::string.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# One folder of source/ as the library spvfold_<name>.
function(spvfold_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;DEPENDS")
  add_library(spvfold_${name} STATIC ${layer_SOURCES})
  spvfold_configure_target(spvfold_${name})
  target_include_directories(spvfold_${name} PUBLIC "${PROJECT_SOURCE_DIR}/source"
                             "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/generated")
  target_link_libraries(spvfold_${name} PUBLIC ${layer_DEPENDS})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(spvfold_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# Each folder includes only the folders before it.
set(library_layers grammar eval ir binary analysis rules simplify algebra passes bake rulefile
    preshader report verify driver api)
foreach(layer IN LISTS library_layers ITEMS interop summary cli)
  add_subdirectory(${layer})
endforeach()
