find_package(GTest CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)

# The lavapipe that was installed beside the loader, which may not search its own prefix.
find_package(Vulkan REQUIRED)
get_filename_component(vulkan_prefix "${Vulkan_INCLUDE_DIR}" DIRECTORY)
file(GLOB SPVFOLD_LAVAPIPE "${vulkan_prefix}/share/vulkan/icd.d/lvp_icd*.json")
list(JOIN SPVFOLD_LAVAPIPE ":" SPVFOLD_LAVAPIPE)

# One folder's GoogleTest program, <name>_test.
function(spvfold_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;DEPENDS")
  add_executable(${name}_test ${test_SOURCES})
  spvfold_configure_target(${name}_test)
  # Optimizing GoogleTest's macros costs more time than it saves.
  target_compile_options(${name}_test PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
  target_include_directories(${name}_test PRIVATE "${PROJECT_SOURCE_DIR}/test")
  target_link_libraries(${name}_test PRIVATE spvfold_test_checks ${test_DEPENDS} GTest::gmock
                        GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

# A Google Benchmark program, <name>_benchmark. It is built with the tests but is not one.
function(spvfold_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 benchmark "" "" "SOURCES;DEPENDS")
  add_executable(${name}_benchmark ${benchmark_SOURCES})
  spvfold_configure_target(${name}_benchmark)
  target_include_directories(${name}_benchmark PRIVATE "${PROJECT_SOURCE_DIR}/test")
  target_link_libraries(${name}_benchmark PRIVATE ${benchmark_DEPENDS} benchmark::benchmark)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(folder IN LISTS folders)
  get_filename_component(folder "${folder}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
