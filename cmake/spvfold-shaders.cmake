# spvfold_add_shaders(<target> SOURCES <file>... [TARGET_ENV <env>] [VALUES <file.json>...]
#                     [OPTIONS <flag>...] [GLSLANG_OPTIONS <flag>...] [EMBED])
#
# Compiles and folds shaders as part of the build. docs/build-step.md is the reference.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# The helpers read the variables of spvfold_add_shaders.

function(_spvfold_compile source module)
  find_program(SPVFOLD_GLSLANG NAMES glslang glslangValidator NAMES_PER_DIR
               DOC "The compiler that spvfold_add_shaders runs")
  if(NOT SPVFOLD_GLSLANG)
    message(FATAL_ERROR "spvfold_add_shaders: ${source} needs glslang; set SPVFOLD_GLSLANG")
  endif()

  if(arg_TARGET_ENV MATCHES "^opengl")
    set(flags -G)
  elseif(arg_TARGET_ENV MATCHES "^(vulkan[0-9.]+)?(spv([0-9.]+))?$")
    set(flags -V)
    if(CMAKE_MATCH_1)
      list(APPEND flags --target-env ${CMAKE_MATCH_1})
    endif()
    if(CMAKE_MATCH_3)
      list(APPEND flags --target-env spirv${CMAKE_MATCH_3})
    endif()
  else()
    message(FATAL_ERROR "spvfold_add_shaders: glslang cannot compile for ${arg_TARGET_ENV}")
  endif()
  if(source MATCHES "[.]hlsl$")
    list(APPEND flags -D -e main)
  endif()

  add_custom_command(
    OUTPUT "${module}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${out_dir}/unfolded"
    COMMAND "${SPVFOLD_GLSLANG}" --quiet ${flags} ${arg_GLSLANG_OPTIONS} --depfile "${module}.d"
            -o "${module}" "${source}"
    DEPENDS "${source}"
    DEPFILE "${module}.d"
    COMMENT "Compiling ${identifier}"
    VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

function(_spvfold_fold inputs outputs)
  set(flags "--target-env=${arg_TARGET_ENV}")
  set(values_files "")
  foreach(values IN LISTS arg_VALUES)
    cmake_path(ABSOLUTE_PATH values NORMALIZE)
    list(APPEND flags --values "${values}")
    list(APPEND values_files "${values}")
  endforeach()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND spvfold::spirv-fold ${flags} ${arg_OPTIONS} --out-dir "${out_dir}" ${inputs}
    DEPENDS spvfold::spirv-fold ${inputs} ${values_files}
    COMMENT "Folding for ${target}"
    VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

function(_spvfold_embed module identifier)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/spvfold-embed.cmake")
  add_custom_command(
    OUTPUT "${module}.h"
    COMMAND "${CMAKE_COMMAND}" "-DMODULE=${module}" "-DHEADER=${module}.h" "-DNAME=${identifier}"
            -P "${script}"
    DEPENDS "${module}" "${script}"
    COMMENT "Embedding ${identifier}"
    VERBATIM)
endfunction()

# Names that differ only in punctuation would give one array, so they count as the same.
function(_spvfold_claim_name identifier source)
  get_target_property(owner ${target} _spvfold_source_of_${identifier})
  if(owner)
    message(FATAL_ERROR "spvfold_add_shaders: ${owner} and ${source} are both named ${identifier}")
  endif()
  set_target_properties(${target} PROPERTIES _spvfold_source_of_${identifier} "${source}")
endfunction()

function(spvfold_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg EMBED TARGET_ENV "SOURCES;VALUES;OPTIONS;GLSLANG_OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "spvfold_add_shaders: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES)
    message(FATAL_ERROR "spvfold_add_shaders: SOURCES is missing")
  elseif(NOT TARGET spvfold::spirv-fold)
    message(FATAL_ERROR "spvfold_add_shaders needs spirv-fold; set SPVFOLD_BUILD_PROGRAM=ON")
  endif()
  if(NOT arg_TARGET_ENV)
    set(arg_TARGET_ENV vulkan1.2)
  endif()
  if(NOT TARGET ${target})
    # An interface library can be built by name only if it has a source.
    add_library(${target} INTERFACE "${CMAKE_CURRENT_LIST_FILE}")
  endif()
  set(out_dir "${CMAKE_CURRENT_BINARY_DIR}/${target}-spv")

  set(inputs "")
  set(outputs "")
  set(headers "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME name)
    string(REGEX REPLACE "[.](glsl|hlsl|spv|spvasm)$" "" name "${name}")
    string(MAKE_C_IDENTIFIER "${name}.spv" identifier)
    _spvfold_claim_name(${identifier} "${source}")

    set(input "${source}")
    if(NOT source MATCHES "[.](spv|spvasm)$")
      set(input "${out_dir}/unfolded/${name}.spv")
      _spvfold_compile("${source}" "${input}")
    endif()
    list(APPEND inputs "${input}")
    list(APPEND outputs "${out_dir}/${name}.spv")
    if(arg_EMBED)
      _spvfold_embed("${out_dir}/${name}.spv" ${identifier})
      list(APPEND headers "${out_dir}/${name}.spv.h")
    endif()
  endforeach()

  if(arg_VALUES OR arg_OPTIONS MATCHES "(^|;)--(set|values)(=|;)")
    # In one batch, a value needs to be known to only one of the shaders.
    _spvfold_fold("${inputs}" "${outputs}")
  else()
    foreach(input output IN ZIP_LISTS inputs outputs)
      _spvfold_fold("${input}" "${output}")
    endforeach()
  endif()

  # A target of its own, because <target> may be of any kind and from any directory.
  add_custom_target(${target}-${identifier} ALL DEPENDS ${outputs} ${headers})
  add_dependencies(${target} ${target}-${identifier})
  set_target_properties(${target} PROPERTIES SPVFOLD_OUTPUT_DIR "${out_dir}")
  get_target_property(type ${target} TYPE)
  if(arg_EMBED AND type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${out_dir}>")
  elseif(arg_EMBED AND NOT type STREQUAL "UTILITY")
    target_include_directories(${target} PRIVATE "${out_dir}")
  endif()
endfunction()

cmake_policy(POP)
