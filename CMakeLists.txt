cmake_minimum_required(VERSION 3.21)
project(spvfold VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Does at build time the arithmetic of a SPIR-V module")

option(SPVFOLD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPVFOLD_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

include(third_party/dependencies.cmake)
add_subdirectory(source)

if(SPVFOLD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
