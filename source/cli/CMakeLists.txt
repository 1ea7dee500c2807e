if(NOT SPVFOLD_BUILD_PROGRAM)
  return()
endif()

add_executable(spirv-fold
  batch.cpp
  blame.cpp
  cause.cpp
  command.cpp
  compare.cpp
  embed.cpp
  files.cpp
  flags.cpp
  input.cpp
  jobs.cpp
  main.cpp
  output_set.cpp
  overwrites.cpp
  pipeline.cpp
  project.cpp
  steps.cpp
  study.cpp
  summary_file.cpp
  system_$<IF:$<BOOL:${WIN32}>,windows,posix>.cpp
  text.cpp
  values.cpp
  variants.cpp
  verify_command.cpp)
add_executable(spvfold::spirv-fold ALIAS spirv-fold)
spvfold_configure_target(spirv-fold)
spvfold_find_stock_passes(spirv-fold)
target_compile_definitions(spirv-fold PRIVATE SPVFOLD_VERSION="${PROJECT_VERSION}")
target_link_libraries(spirv-fold PRIVATE
  spvfold_api spvfold_summary CLI11::CLI11 Threads::Threads)

if(WIN32)
  target_link_options(spirv-fold PRIVATE $<IF:$<BOOL:${MSVC}>,/STACK:8388608,LINKER:--stack=8388608>)
endif()

# CLI11 needs both, whatever a parent project has switched off.
target_compile_options(spirv-fold PRIVATE "$<IF:$<BOOL:${MSVC}>,/EHsc;/GR,-fexceptions;-frtti>")
# It runs once, and optimizing it fully would take longer than building the rest of the program.
set_source_files_properties(flags.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

if(NOT PROJECT_IS_TOP_LEVEL AND NOT SPVFOLD_INSTALL)
  set_target_properties(spirv-fold PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
