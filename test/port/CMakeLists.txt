# utils/port builds this folder by itself, for a machine that has none of the tests' dependencies.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.21)
  project(port LANGUAGES C CXX)
  set(SPVFOLD_BUILD_PROGRAM OFF CACHE BOOL "")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(SPVFOLD_ARCHIVE ON)
  add_subdirectory(../.. spvfold)
endif()

add_executable(fold_files fold_files.cpp)
spvfold_configure_target(fold_files)
target_link_libraries(fold_files PRIVATE spvfold::spvfold)
if(MINGW)
  # What Windows gives a thread by default.
  target_link_options(fold_files PRIVATE LINKER:--stack=1048576)
endif()
