find_package(Vulkan REQUIRED)

spvfold_add_test(baking
  SOURCES members_test.cpp prepared_test.cpp report_test.cpp shaders.cpp values_test.cpp
  DEPENDS spvfold_api spvfold_test_support Vulkan::Vulkan)
