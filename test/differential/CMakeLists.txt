add_library(spvfold_test_shaders STATIC expressions.cpp float_shaders.cpp generator.cpp stages.cpp)
spvfold_configure_target(spvfold_test_shaders)
target_compile_options(spvfold_test_shaders PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(spvfold_test_shaders PUBLIC spvfold_test_support)

add_library(spvfold_test_mutate STATIC mutate.cpp)
spvfold_configure_target(spvfold_test_mutate)
target_include_directories(spvfold_test_mutate PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(spvfold_test_mutate PUBLIC spvfold_grammar)

add_library(spvfold_test_check STATIC check.cpp pipelines.cpp)
spvfold_configure_target(spvfold_test_check)
target_link_libraries(spvfold_test_check PUBLIC
  spvfold_test_ir spvfold_test_mutate spvfold_test_shaders spvfold_api spvfold_verify)

add_executable(random_shaders random_shaders.cpp)
spvfold_configure_target(random_shaders)
target_link_libraries(random_shaders PRIVATE spvfold_test_check spvfold_test_checks)

spvfold_add_test(differential SOURCES debug_test.cpp invariance_test.cpp random_test.cpp
  DEPENDS spvfold_test_check spvfold_test_folding spvfold_interop SPIRV-Tools-opt)
spvfold_find_stock_passes(differential_test)

