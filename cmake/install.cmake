# Install rules, the CMake and pkg-config packages, and the archive.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include("${CMAKE_CURRENT_LIST_DIR}/bundle.cmake")

option(SPVFOLD_BUNDLE_LIBRARIES "Install private copies of the shared libraries that we need" ON)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/spvfold")
set(bundle_dir "${CMAKE_INSTALL_LIBDIR}/spvfold")
set(staging "${PROJECT_BINARY_DIR}/package")
set(installed spvfold)
if(TARGET spirv-fold)
  list(APPEND installed spirv-fold)
  # Whoever has built only the program, as utils/run does, can install.
  add_dependencies(spirv-fold spvfold)
endif()

set(dependency_set "")
if(SPVFOLD_BUNDLE_LIBRARIES AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  set(dependency_set RUNTIME_DEPENDENCY_SET spvfold_dependencies)
  set_target_properties(spvfold PROPERTIES INSTALL_RPATH "$ORIGIN/spvfold")
endif()
if(TARGET spirv-fold AND (dependency_set OR TARGET spvfold_stock))
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(spirv-fold PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}/spvfold")
endif()
if(TARGET spvfold_stock)
  set_target_properties(spvfold_stock PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS spvfold_stock ${dependency_set} LIBRARY DESTINATION "${bundle_dir}")
endif()

# Whoever links the static library links its dependencies too: our copies, or else their own.
# pkg-config does not wait for --static to say so.
get_target_property(library_type spvfold TYPE)
set(pc_libraries "")
set(pc_flags "")
if(WIN32 AND library_type STREQUAL "SHARED_LIBRARY")
  set(pc_flags " -DSPVFOLD_DLL")
endif()
set(unbundled "")
if(library_type STREQUAL "STATIC_LIBRARY")
  # This folder joins their search path, where the program's SPIRV-Tools must not hide theirs.
  set(link_dir spvfold/link)
  set(prefix_token "$<INSTALL_PREFIX>")
  foreach(dependency hwy::hwy spvfold::sleef)
    string(REGEX REPLACE ".*::" "" name ${dependency})
    string(APPEND pc_libraries " -l${name}")
    get_target_property(imported ${dependency} IMPORTED)
    if(dependency_set AND imported)
      get_target_property(location ${dependency} LOCATION)
      cmake_path(GET location PARENT_PATH folder)
      cmake_path(GET location FILENAME file)
      # With the links by which the linker and the loader know it.
      file(GLOB files "${folder}/lib${name}.*")
      install(FILES ${files} DESTINATION "${CMAKE_INSTALL_LIBDIR}/${link_dir}")
      cmake_path(APPEND prefix_token "${CMAKE_INSTALL_LIBDIR}" ${link_dir} "${file}"
                 OUTPUT_VARIABLE file)
      target_link_libraries(spvfold INTERFACE "$<INSTALL_INTERFACE:${file}>")
    else()
      list(APPEND unbundled ${name})
    endif()
  endforeach()
  if(dependency_set)
    string(PREPEND pc_libraries " -L\${libdir}/${link_dir} -Wl,-rpath,\${libdir}/${link_dir}")
  endif()

  # A project in C alone has no C++ compiler to link with.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc[+][+]|c[+][+]|m)$")
  foreach(library IN LISTS cxx_runtime)
    target_link_libraries(spvfold INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${library}>>)
    string(APPEND pc_libraries " -l${library}")
  endforeach()
endif()

install(TARGETS ${installed} EXPORT spvfold-targets ${dependency_set}
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(dependency_set)
  spvfold_bundle_libraries("${bundle_dir}")
endif()

install(DIRECTORY include/spvfold TYPE INCLUDE PATTERN pass.h EXCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(FILES third_party/README.md TYPE DOC RENAME third-party.md)
install(DIRECTORY docs TYPE DOC)
if(SPVFOLD_BUNDLE_LIBRARIES)
  spvfold_install_licences("${CMAKE_INSTALL_DOCDIR}/licences")
endif()
install(EXPORT spvfold-targets NAMESPACE spvfold:: DESTINATION "${package_dir}")

# A pass for the parent's own SPIRV-Tools is of no use outside the parent's build.
if(TARGET spvfold_pass AND tools_are_installed)
  if(TARGET spirv-fold)
    add_dependencies(spirv-fold spvfold_pass)
  endif()
  install(TARGETS spvfold_pass EXPORT spvfold-pass-targets)
  install(FILES include/spvfold/pass.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/spvfold")
  install(EXPORT spvfold-pass-targets NAMESPACE spvfold:: DESTINATION "${package_dir}")
endif()

configure_file(cmake/spvfold-config.cmake.in "${staging}/spvfold-config.cmake" @ONLY)
write_basic_package_version_file("${staging}/spvfold-config-version.cmake"
                                 COMPATIBILITY SameMinorVersion)
install(FILES "${staging}/spvfold-config.cmake" "${staging}/spvfold-config-version.cmake"
              cmake/spvfold-depfile.cmake cmake/spvfold-embed.cmake cmake/spvfold-shaders.cmake
        DESTINATION "${package_dir}")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/spvfold.pc.in "${staging}/spvfold.pc" @ONLY)
install(FILES "${staging}/spvfold.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# utils/port makes the zip from a project of its own.
set(archive_format TGZ)
if(WIN32)
  set(archive_format ZIP)
endif()
if(PROJECT_IS_TOP_LEVEL OR SPVFOLD_ARCHIVE)
  set(CPACK_GENERATOR ${archive_format})
  set(CPACK_PACKAGE_FILE_NAME
      "spirv-fold-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
