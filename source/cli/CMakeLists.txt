if(NOT SPVFOLD_BUILD_PROGRAM)
  return()
endif()

# A target apart, to keep the other dependencies off its include path: a conda prefix has an iconv.h
# that hides the C library's.
spvfold_add_layer(text SOURCES text.cpp DEPENDS Iconv::Iconv)

add_executable(spirv-fold
  batch.cpp
  blame.cpp
  cause.cpp
  child.cpp
  command.cpp
  embed.cpp
  files.cpp
  flags.cpp
  input.cpp
  jobs.cpp
  main.cpp
  output_set.cpp
  pipeline.cpp
  steps.cpp
  values.cpp
  variants.cpp
  verify_command.cpp)
add_executable(spvfold::spirv-fold ALIAS spirv-fold)
spvfold_configure_target(spirv-fold)
target_compile_definitions(spirv-fold PRIVATE SPVFOLD_VERSION="${PROJECT_VERSION}")
target_link_libraries(spirv-fold PRIVATE
  spvfold_api spvfold_interop spvfold_text CLI11::CLI11 Threads::Threads)

# CLI11 needs both, whatever a parent project has switched off.
target_compile_options(spirv-fold PRIVATE -fexceptions -frtti)
# It runs once, and optimizing it fully would take longer than building the rest of the program.
set_source_files_properties(flags.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

if(NOT PROJECT_IS_TOP_LEVEL AND NOT SPVFOLD_INSTALL)
  set_target_properties(spirv-fold PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
