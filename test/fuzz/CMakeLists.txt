add_library(spvfold_test_fuzz OBJECT fuzz_target.cpp)
spvfold_configure_target(spvfold_test_fuzz)
target_include_directories(spvfold_test_fuzz PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(spvfold_test_fuzz PUBLIC spvfold_api spvfold_verify spvfold_test_mutate)

spvfold_add_test(fuzz SOURCES fuzz_test.cpp DEPENDS spvfold_test_fuzz spvfold_test_shaders)

# utils/fuzz sets this, with Clang and the sanitizers' flags.
if(SPVFOLD_LIBFUZZER)
  add_executable(fold_fuzzer)
  target_link_libraries(fold_fuzzer PRIVATE spvfold_test_fuzz spvfold_test_checks)
  target_link_options(fold_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
