find_package(Threads REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)


add_library(spvfold_test_support STATIC glsl.cpp spirv.cpp vulkan.cpp)
spvfold_configure_target(spvfold_test_support)
target_include_directories(spvfold_test_support PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(spvfold_test_support PRIVATE
  glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt
  Vulkan::Vulkan)

if(SPVFOLD_LAVAPIPE)
  target_compile_definitions(spvfold_test_support PRIVATE SPVFOLD_LAVAPIPE_MANIFEST="${SPVFOLD_LAVAPIPE}")
endif()

add_library(spvfold_test_folding STATIC checked_fold.cpp)
spvfold_configure_target(spvfold_test_folding)
target_compile_options(spvfold_test_folding PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(spvfold_test_folding PUBLIC
  spvfold_api spvfold_verify spvfold_test_support GTest::gmock)

add_library(spvfold_test_ir STATIC ir.cpp)
spvfold_configure_target(spvfold_test_ir)
target_link_libraries(spvfold_test_ir PUBLIC spvfold_driver spvfold_test_support)

add_library(spvfold_test_checks OBJECT checks.cpp)
spvfold_configure_target(spvfold_test_checks)

spvfold_add_test(support SOURCES support_test.cpp DEPENDS spvfold_test_support)
