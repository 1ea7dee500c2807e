cmake_minimum_required(VERSION 3.21)
file(STRINGS include/spvfold/export.h version REGEX "^#define SPVFOLD_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(spvfold VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Does at build time the arithmetic of a SPIR-V module")

option(SPVFOLD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPVFOLD_INSTALL "Define the install rules and the archive" ${PROJECT_IS_TOP_LEVEL})
option(SPVFOLD_WERROR "Treat warnings as errors" OFF)
option(SPVFOLD_UNITY_BUILD "Compile the files of each target as one, which is far quicker" ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

  # What utils/setup has installed. A build folder keeps its first choice, so that it never mixes
  # one configuration's headers with another's libraries.
  set(prefix "")
  if(EXISTS "${PROJECT_SOURCE_DIR}/.deps/current/installed")
    set(prefix "${PROJECT_SOURCE_DIR}/.deps/current;${PROJECT_SOURCE_DIR}/.deps/headers")
  endif()
  set(CMAKE_PREFIX_PATH "${prefix}" CACHE STRING "Where to look for dependencies first")
endif()

include(third_party/dependencies.cmake)
include(third_party/spirv_tools_source.cmake)
include(cmake/spvfold-shaders.cmake)
add_subdirectory(source)

if(SKBUILD)
  add_subdirectory(python)
elseif(SPVFOLD_INSTALL)
  include(cmake/install.cmake)
endif()

if(SPVFOLD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
