# The wheel: the extension, the program, and the libraries that they need.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
include("${PROJECT_SOURCE_DIR}/cmake/bundle.cmake")

nanobind_add_module(_native NB_STATIC NB_SUPPRESS_WARNINGS native.cpp)
spvfold_configure_target(_native)
target_link_libraries(_native PRIVATE spvfold)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set_target_properties(_native spirv-fold PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS _native spirv-fold RUNTIME_DEPENDENCY_SET spvfold_dependencies DESTINATION spvfold)
  spvfold_bundle_libraries(spvfold/lib)
  # A wheel has no links, and would hold a second copy for each.
  install(CODE [[
    file(GLOB libraries "${CMAKE_INSTALL_PREFIX}/spvfold/lib/*")
    foreach(library IN LISTS libraries)
      if(IS_SYMLINK "${library}")
        file(REAL_PATH "${library}" file)
        file(RENAME "${file}" "${library}")
      endif()
    endforeach()]])
else()
  install(TARGETS _native spirv-fold DESTINATION spvfold)
endif()
spvfold_install_licences(spvfold/licences)
file(GLOB texts "${NB_DIR}/../nanobind-*.dist-info/licenses/*" "${NB_DIR}/../nanobind-*.dist-info/LICENSE*")
install(FILES ${texts} DESTINATION spvfold/licences/nanobind)
