find_package(Threads REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)

add_library(spvfold_test_support STATIC glsl.cpp spirv.cpp)
spvfold_configure_target(spvfold_test_support)
target_include_directories(spvfold_test_support PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(spvfold_test_support PRIVATE
  glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt)

spvfold_add_test(support SOURCES support_test.cpp DEPENDS spvfold_test_support)
