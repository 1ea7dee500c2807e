# A shader compiler that links glslang and spvfold.
cmake_minimum_required(VERSION 3.21)
project(mini-compiler CXX)

if(NOT TARGET spvfold::spvfold)
  find_package(spvfold CONFIG REQUIRED)
endif()

# Older glslang packages use these two without finding them.
find_package(Threads REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)

add_executable(mini-compiler main.cpp)
target_link_libraries(mini-compiler PRIVATE
  spvfold::spvfold glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
