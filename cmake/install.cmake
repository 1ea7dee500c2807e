# Install rules, the CMake and pkg-config packages, and the archive.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(SPVFOLD_BUNDLE_LIBRARIES "Install private copies of the shared libraries that we need" ON)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/spvfold")
set(bundle_dir "${CMAKE_INSTALL_LIBDIR}/spvfold")
set(staging "${PROJECT_BINARY_DIR}/package")
set(installed spvfold)
if(TARGET spirv-fold)
  list(APPEND installed spirv-fold)
endif()

get_target_property(library_type spvfold TYPE)
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^(stdc[+][+]|c[+][+]|m)$")
if(library_type STREQUAL "STATIC_LIBRARY")
  # A project in C alone has no C++ compiler to link with.
  foreach(library IN LISTS cxx_runtime)
    target_link_libraries(spvfold INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${library}>>)
  endforeach()
endif()

set(dependency_set "")
if(SPVFOLD_BUNDLE_LIBRARIES AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  set(dependency_set RUNTIME_DEPENDENCY_SET spvfold_dependencies)
  set_target_properties(spvfold PROPERTIES INSTALL_RPATH "$ORIGIN/spvfold")
  if(TARGET spirv-fold)
    file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_target_properties(spirv-fold PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}/spvfold")
  endif()
endif()

install(TARGETS ${installed} EXPORT spvfold-targets ${dependency_set}
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(dependency_set)
  # Every machine has the C library and the system's C++ run time. A conda prefix's newer one is
  # not in a system folder, so it is bundled.
  install(${dependency_set} DESTINATION "${bundle_dir}"
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|rt)[.]so"
          POST_EXCLUDE_REGEXES "^(/usr)?/lib[^/]*/(.*/)?lib(stdc[+][+]|gcc_s)[.]so")
endif()

install(DIRECTORY include/spvfold TYPE INCLUDE PATTERN pass.h EXCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(FILES third_party/README.md TYPE DOC RENAME third-party.md)
install(DIRECTORY docs TYPE DOC)
install(EXPORT spvfold-targets NAMESPACE spvfold:: DESTINATION "${package_dir}")

# A pass for the parent's own SPIRV-Tools is of no use outside the parent's build.
if(TARGET spvfold_pass AND tools_are_installed)
  install(TARGETS spvfold_pass EXPORT spvfold-pass-targets)
  install(FILES include/spvfold/pass.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/spvfold")
  install(EXPORT spvfold-pass-targets NAMESPACE spvfold:: DESTINATION "${package_dir}")
endif()

configure_file(cmake/spvfold-config.cmake.in "${staging}/spvfold-config.cmake" @ONLY)
write_basic_package_version_file("${staging}/spvfold-config-version.cmake"
                                 COMPATIBILITY SameMinorVersion)
install(FILES "${staging}/spvfold-config.cmake" "${staging}/spvfold-config-version.cmake"
              cmake/spvfold-embed.cmake cmake/spvfold-shaders.cmake third_party/sleef.cmake
        DESTINATION "${package_dir}")

# pkg-config. A static library's dependencies are no secret, so they do not wait for --static.
set(pc_libraries "")
if(library_type STREQUAL "STATIC_LIBRARY")
  if(NOT sleef_dir IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    string(REPLACE " " "\\ " escaped_dir "${sleef_dir}")
    set(pc_libraries " -L${escaped_dir} -Wl,-rpath,${escaped_dir}")
  endif()
  foreach(library hwy sleef ${cxx_runtime})
    string(APPEND pc_libraries " -l${library}")
  endforeach()
endif()
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/spvfold.pc.in "${staging}/spvfold.pc" @ONLY)
install(FILES "${staging}/spvfold.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
      "spirv-fold-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
