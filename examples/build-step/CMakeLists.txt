# A project whose shaders are compiled, folded and embedded as part of its build.
cmake_minimum_required(VERSION 3.21)
project(build-step C)

if(NOT TARGET spvfold::spvfold)
  find_package(spvfold CONFIG REQUIRED)
endif()

spvfold_add_shaders(viewer-shaders
  SOURCES shaders/quad.vert.hlsl shaders/tonemap.frag
  TARGET_ENV vulkan1.1
  VALUES shaders/release.json
  EMBED)

add_executable(viewer main.c)
target_link_libraries(viewer PRIVATE viewer-shaders)
