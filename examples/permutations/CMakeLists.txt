# A linked pipeline in every combination of its switches, embedded in the program.
cmake_minimum_required(VERSION 3.21)
project(permutations C)

if(NOT TARGET spvfold::spvfold)
  find_package(spvfold CONFIG REQUIRED)
endif()

add_executable(permutations main.c)
spvfold_add_shaders(permutations
  SOURCES lit.vert lit.frag
  VARY "LIGHTS=[1,2,4]" "FOG=[false,true]"
  LINK VERIFY EMBED)
