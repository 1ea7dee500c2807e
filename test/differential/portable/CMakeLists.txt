# The core and one small program, for a machine that has none of the other dependencies.
cmake_minimum_required(VERSION 3.21)
project(fold_files LANGUAGES C CXX)

set(SPVFOLD_BUILD_PROGRAM OFF CACHE BOOL "")
add_subdirectory(../../.. spvfold EXCLUDE_FROM_ALL)

add_executable(fold_files fold_files.cpp)
target_link_libraries(fold_files PRIVATE spvfold_api spvfold_verify)
