find_package(Eigen3 CONFIG REQUIRED)
spvfold_add_benchmark(verify
  SOURCES verify_benchmark.cpp verify_eigen.cpp
  DEPENDS spvfold_verify spvfold_test_support Eigen3::Eigen)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(verify_eigen.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
endif()

spvfold_add_benchmark(variant SOURCES variant_benchmark.cpp DEPENDS spvfold_api spvfold_test_support)
spvfold_add_benchmark(pipeline SOURCES pipeline_benchmark.cpp DEPENDS spvfold_api spvfold_test_support)

add_executable(machine_code machine_code.cpp)
spvfold_configure_target(machine_code)
target_link_libraries(machine_code PRIVATE
  spvfold_bake spvfold_test_support nlohmann_json::nlohmann_json Vulkan::Vulkan)

if(TARGET spirv-fold)
  spvfold_add_benchmark(preshader SOURCES preshader_benchmark.cpp DEPENDS spvfold_api spvfold_test_support)
  target_compile_definitions(preshader_benchmark PRIVATE
    SPVFOLD_SAVED="${CMAKE_CURRENT_BINARY_DIR}/preshader_benchmark-spv/wave.vert.pre.spv")
  spvfold_add_shaders(preshader_benchmark LINK PRESHADER
    SOURCES ../../examples/preshader/wave.vert ../../examples/preshader/wave.frag)
endif()
