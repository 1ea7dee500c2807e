# Draws one picture without a preshader and with one in either form, and compares them.
cmake_minimum_required(VERSION 3.21)
project(preshader C)

if(NOT TARGET spvfold::spvfold)
  find_package(spvfold CONFIG REQUIRED)
endif()
find_package(Vulkan REQUIRED)

add_executable(preshader main.c draw.c)
target_link_libraries(preshader PRIVATE Vulkan::Vulkan $<$<NOT:$<PLATFORM_ID:Windows>>:m>)
spvfold_add_shaders(preshader SOURCES wave.vert wave.frag NAMES plain.vert plain.frag EMBED)
spvfold_add_shaders(preshader SOURCES wave.vert wave.frag LINK PRESHADER EMBED)
spvfold_add_shaders(preshader SOURCES wave.vert wave.frag NAMES push.vert push.frag
                    LINK PRESHADER_INTO push EMBED)
