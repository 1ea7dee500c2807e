find_path(SPVFOLD_MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(SPVFOLD_MPFR_LIBRARY mpfr REQUIRED)
find_library(SPVFOLD_GMP_LIBRARY gmp REQUIRED)

# Apart from the tests, which are not optimized: the oracles run millions of times.
add_library(eval_oracles STATIC
  call.cpp float_oracles.cpp integer_oracles.cpp linear_oracles.cpp oracle.cpp)
spvfold_configure_target(eval_oracles)
target_compile_options(eval_oracles PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O1>)
target_include_directories(eval_oracles PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_include_directories(eval_oracles SYSTEM PUBLIC "${SPVFOLD_MPFR_INCLUDE_DIR}")
target_link_libraries(eval_oracles
  PUBLIC spvfold_eval "${SPVFOLD_MPFR_LIBRARY}" "${SPVFOLD_GMP_LIBRARY}")

spvfold_add_test(eval SOURCES known_answer_test.cpp property_test.cpp DEPENDS eval_oracles)
spvfold_add_benchmark(eval SOURCES eval_benchmark.cpp DEPENDS spvfold_eval)
