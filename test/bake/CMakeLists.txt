find_package(Vulkan REQUIRED)

add_library(spvfold_test_baking STATIC shaders.cpp)
spvfold_configure_target(spvfold_test_baking)
target_compile_options(spvfold_test_baking PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(spvfold_test_baking PUBLIC spvfold_api spvfold_test_support GTest::gmock)

spvfold_add_test(bake
  SOURCES link_test.cpp members_test.cpp prepared_test.cpp values_test.cpp variants_test.cpp
  DEPENDS spvfold_test_baking spvfold_test_folding Vulkan::Vulkan)
