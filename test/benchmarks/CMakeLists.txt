find_package(Eigen3 CONFIG REQUIRED)
spvfold_add_benchmark(verify
  SOURCES verify_benchmark.cpp verify_eigen.cpp
  DEPENDS spvfold_verify spvfold_test_support Eigen3::Eigen)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(verify_eigen.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
endif()

spvfold_add_benchmark(variant SOURCES variant_benchmark.cpp DEPENDS spvfold_api spvfold_test_support)
spvfold_add_benchmark(pipeline SOURCES pipeline_benchmark.cpp DEPENDS spvfold_api spvfold_test_support)
