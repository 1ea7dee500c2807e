# spvfold_add_shaders(<target> SOURCES <file>... [NAMES <name>...] [TARGET_ENV <env>]
#                     [VALUES <file.json>...] [VARY <name=[values]>...] [VARIANTS <file.json>...]
#                     [RULES <file>...] [OPTIONS <flag>...] [GLSLANG_OPTIONS <flag>...]
#                     [LINK | PIPELINES <file.json>] [VERIFY] [EMBED]
#                     [PRESHADER] [PRESHADER_INTO <block>] [PRESHADER_FROM <block>...])
#
# Compiles and folds shaders as part of the build. docs/build-step.md is the reference.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

set(SPVFOLD_HOST_PROGRAM "" CACHE FILEPATH "The spirv-fold that a cross build runs")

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

function(_spvfold_copy from to)
  add_custom_command(OUTPUT "${to}" COMMAND "${CMAKE_COMMAND}" -E copy "${from}" "${to}"
                     DEPENDS "${from}" VERBATIM)
endfunction()

# Any further arguments are more flags.
function(_spvfold_fold inputs outputs)
  set(flags "--target-env=${arg_TARGET_ENV}" ${ARGN})
  set(files "")
  foreach(kind VALUES VARIANTS RULES)
    string(TOLOWER "--${kind}" flag)
    foreach(file IN LISTS arg_${kind})
      cmake_path(ABSOLUTE_PATH file NORMALIZE)
      list(APPEND flags ${flag} "${file}")
      list(APPEND files "${file}")
    endforeach()
  endforeach()
  foreach(axis IN LISTS arg_VARY)
    list(APPEND flags --vary "${axis}")
  endforeach()
  if(arg_VERIFY)
    list(APPEND flags --verify=if-possible)
  endif()
  if(DEFINED arg_PRESHADER_INTO)
    list(APPEND flags "--preshader-into=${arg_PRESHADER_INTO}")
  endif()
  foreach(block IN LISTS arg_PRESHADER_FROM)
    list(APPEND flags "--preshader-from=${block}")
  endforeach()
  if(arg_PIPELINES)
    # Its paths are relative to it, so it goes beside the compiled modules.
    cmake_path(GET arg_PIPELINES FILENAME copy)
    set(copy "${out_dir}/unfolded/${copy}")
    _spvfold_copy("${arg_PIPELINES}" "${copy}")
    list(APPEND files "${copy}" ${inputs})
    list(APPEND flags --pipelines "${copy}")
    set(inputs "")
  endif()
  set(listing "")
  if(varies)
    # The manifest depends on the files that it lists, so that a missing one is made again.
    list(GET outputs 0 manifest)
    set(listing COMMAND "${CMAKE_COMMAND}" "-DMANIFEST=${manifest}"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/spvfold-depfile.cmake" DEPFILE "${manifest}.d")
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${program} ${flags} ${arg_OPTIONS} --out-dir "${out_dir}" ${inputs}
    ${listing}
    DEPENDS ${program} ${inputs} ${files}
    COMMENT "Folding for ${target}"
    VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

# Folds `inputs`, which are called `names`, and sets `outputs`.
function(_spvfold_fold_all)
  list(GET names 0 first)
  if(arg_PIPELINES)
    cmake_path(GET arg_PIPELINES STEM LAST_ONLY first)
  endif()
  set(first "${out_dir}/${first}")
  set(flags "")
  set(outputs "")
  if(arg_LINK)
    list(APPEND flags --link)
  endif()
  if(arg_PRESHADER)
    list(APPEND flags --preshader "${first}.pre.h" --preshader "${first}.pre.spv")
  endif()

  if(varies)
    # The modules are named after their code, so the build knows only the manifest.
    set(outputs "${first}.manifest.json")
    list(APPEND flags --manifest "${first}.manifest.json")
    if(arg_EMBED)
      list(APPEND outputs "${first}.variants.h")
      list(APPEND flags --embed "${first}.variants.h")
    endif()
  else()
    foreach(name IN LISTS names)
      list(APPEND outputs "${out_dir}/${name}.spv")
      if(arg_PRESHADER AND (NOT arg_LINK OR first STREQUAL "${out_dir}/${name}"))
        list(APPEND outputs "${out_dir}/${name}.pre.h" "${out_dir}/${name}.pre.spv")
      endif()
    endforeach()
  endif()
  _spvfold_fold("${inputs}" "${outputs}" ${flags})
  set(outputs "${outputs}" PARENT_SCOPE)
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

# Sets `identifier`. As in spirv-fold, a byte of another script becomes an x and two digits.
function(_spvfold_identify name)
  while(name MATCHES "[^ -~]")
    string(HEX "${CMAKE_MATCH_0}" digits)
    string(REPLACE "${CMAKE_MATCH_0}" "x${digits}" name "${name}")
  endwhile()
  string(MAKE_C_IDENTIFIER "${name}" name)
  set(identifier ${name} PARENT_SCOPE)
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
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED;LINK;PRESHADER;VERIFY"
                        "TARGET_ENV;PIPELINES;PRESHADER_INTO"
                        "SOURCES;NAMES;VALUES;VARY;VARIANTS;OPTIONS;GLSLANG_OPTIONS;PRESHADER_FROM;RULES")
  list(LENGTH arg_SOURCES source_count)
  list(LENGTH arg_NAMES name_count)
  set(program spvfold::spirv-fold)
  set(imported FALSE)
  if(TARGET ${program})
    get_target_property(imported ${program} IMPORTED)
  endif()
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "spvfold_add_shaders: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES)
    message(FATAL_ERROR "spvfold_add_shaders: SOURCES is missing")
  elseif(name_count GREATER 0 AND NOT name_count EQUAL source_count)
    message(FATAL_ERROR "spvfold_add_shaders: NAMES needs one name for each source")
  elseif(arg_NAMES MATCHES "[/\\]")
    message(FATAL_ERROR "spvfold_add_shaders: NAMES takes file names, without folders")
  elseif(SPVFOLD_HOST_PROGRAM)
    set(program "${SPVFOLD_HOST_PROGRAM}")
  elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR AND NOT imported)
    message(FATAL_ERROR "spvfold_add_shaders: in a cross build, set SPVFOLD_HOST_PROGRAM")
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

  set(varies FALSE)
  if(DEFINED arg_PRESHADER_INTO OR DEFINED arg_PRESHADER_FROM)
    set(arg_PRESHADER TRUE)
  endif()
  if(arg_PIPELINES)
    cmake_path(ABSOLUTE_PATH arg_PIPELINES NORMALIZE)
  endif()
  if(arg_VARY OR arg_VARIANTS OR arg_PIPELINES)
    set(varies TRUE)
  endif()
  # In one batch, a value needs to be known to only one of the shaders.
  set(together ${varies})
  if(arg_LINK OR arg_VALUES OR DEFINED arg_PRESHADER_FROM
     OR arg_OPTIONS MATCHES "(^|;)--(set|values)(=|;)")
    set(together TRUE)
  endif()

  set(inputs "")
  set(names "")
  set(products "")
  foreach(source given IN ZIP_LISTS arg_SOURCES arg_NAMES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME name)
    if(name_count GREATER 0)
      set(name "${given}")
    endif()
    string(REGEX REPLACE "[.](glsl|hlsl|spv|spvasm)$" "" name "${name}")
    _spvfold_identify("${name}.spv")
    _spvfold_claim_name(${identifier} "${source}")

    set(input "${out_dir}/unfolded/${name}.spv")
    if(NOT source MATCHES "[.](spv|spvasm)$")
      _spvfold_compile("${source}" "${input}")
    elseif(name_count GREATER 0 OR arg_PIPELINES)
      _spvfold_copy("${source}" "${input}")
    else()
      set(input "${source}")
    endif()
    list(APPEND inputs "${input}")
    list(APPEND names "${name}")
    if(arg_EMBED AND NOT varies)
      _spvfold_embed("${out_dir}/${name}.spv" ${identifier})
      list(APPEND products "${out_dir}/${name}.spv.h")
    endif()
    if(NOT together)
      _spvfold_fold_all()
      list(APPEND products ${outputs})
      set(inputs "")
      set(names "")
    endif()
  endforeach()
  if(together)
    _spvfold_fold_all()
    list(APPEND products ${outputs})
  endif()

  # A target of its own, because <target> may be of any kind and from any directory.
  add_custom_target(${target}-${identifier} ALL DEPENDS ${products})
  add_dependencies(${target} ${target}-${identifier})
  set_target_properties(${target}-${identifier} PROPERTIES ADDITIONAL_CLEAN_FILES "${out_dir}")
  set_target_properties(${target} PROPERTIES SPVFOLD_OUTPUT_DIR "${out_dir}")
  get_target_property(type ${target} TYPE)
  if((arg_EMBED OR arg_PRESHADER) AND type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${out_dir}>")
  elseif((arg_EMBED OR arg_PRESHADER) AND NOT type STREQUAL "UTILITY")
    target_include_directories(${target} PRIVATE "${out_dir}")
  endif()
endfunction()

cmake_policy(POP)
