# What an installation, an archive and a wheel hold of other projects.

# Installs the set spvfold_dependencies. Every machine has the C library and the system's C++ run
# time. A conda prefix's newer one is not in a system folder, so it is bundled.
function(spvfold_bundle_libraries folder)
  install(RUNTIME_DEPENDENCY_SET spvfold_dependencies DESTINATION "${folder}"
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|rt)[.]so"
          POST_EXCLUDE_REGEXES "^(/usr)?/lib[^/]*/(.*/)?lib(stdc[+][+]|gcc_s)[.]so")
  # CMake strips only what it has built.
  install(CODE "
    file(GLOB_RECURSE copies \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/*.so*\")
    if(CMAKE_INSTALL_DO_STRIP AND copies)
      execute_process(COMMAND \"${CMAKE_STRIP}\" --strip-unneeded \${copies} COMMAND_ERROR_IS_FATAL ANY)
    endif()")
endfunction()

# Each from the package that supplied the code: a conda package, or one of Debian's. An entry has the
# conda name, then Debian's names for the binary and the source package.
function(spvfold_install_licences folder)
  set(packages libhwy:libhwy-dev:highway sleef:libsleef-dev:sleef libabseil:libabsl-dev
      nlohmann_json:nlohmann-json3-dev spirv-headers:spirv-headers xxhash:libxxhash-dev)
  if(TARGET spirv-fold)
    list(APPEND packages spirv-tools:spirv-tools cli11:libcli11-dev)
  endif()
  if(MINGW)
    list(APPEND packages gcc:gcc-mingw-w64-base mingw-w64:mingw-w64-common)
  endif()

  cmake_path(GET SPVFOLD_SLEEF_INCLUDE_DIR PARENT_PATH prefix)
  foreach(entry IN LISTS packages)
    string(REPLACE ":" ";" names "${entry}")
    list(POP_FRONT names name)
    file(GLOB record "${prefix}/conda-meta/${name}-[0-9]*.json"
         "${SPVFOLD_GRAMMAR_DIR}/../../../conda-meta/${name}-[0-9]*.json")
    if(record)
      list(GET record 0 record)
      file(READ "${record}" record)
      string(JSON unpacked ERROR_VARIABLE ignored GET "${record}" extracted_package_dir)
      file(GLOB_RECURSE texts "${unpacked}/info/licenses/*")
    else()
      list(TRANSFORM names REPLACE ".+" "${prefix}/share/doc/\\0/copyright;/usr/share/doc/\\0/copyright")
      file(GLOB texts ${names})
      list(SUBLIST texts 0 1 texts)
    endif()
    if(NOT texts)
      install(CODE "message(WARNING \"The licence of ${name} was not found\")")
    endif()
    install(FILES ${texts} DESTINATION "${folder}/${name}")
  endforeach()

  # GCC's run time in a conda prefix, and the texts to which Debian's files refer.
  file(GLOB texts "${prefix}/share/licenses/gcc-libs/*" "/usr/share/common-licenses/Apache-2.0"
       "/usr/share/common-licenses/GPL-3")
  install(FILES ${texts} DESTINATION "${folder}")
endfunction()
