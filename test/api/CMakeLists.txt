# Through the public library, so that a shared build shows a missing export.
spvfold_add_test(c_api SOURCES c_api_test.cpp variants_test.cpp DEPENDS spvfold::spvfold spvfold_test_support)

find_package(SPIRV-Tools-opt CONFIG REQUIRED)
spvfold_add_benchmark(fold SOURCES fold_benchmark.cpp DEPENDS spvfold_api SPIRV-Tools-opt)
