# A C program that makes variants of one shader while it runs.
cmake_minimum_required(VERSION 3.21)
project(ubershader C)

if(NOT TARGET spvfold::spvfold)
  find_package(spvfold CONFIG REQUIRED)
endif()

add_executable(ubershader main.c)
target_link_libraries(ubershader PRIVATE spvfold::spvfold)
spvfold_add_shaders(ubershader SOURCES uber.frag EMBED)
