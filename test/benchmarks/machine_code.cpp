// Prints what the Vulkan driver says of the machine code that it makes of each module.
//
//   machine_code MODULE.spv...
//
// Each line is a JSON object of the driver's statistics, or {} for a module that it does not take.
// A vertex or fragment shader is compiled by itself, as a pipeline library.
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

#include "analysis/interface.h"
#include "bake/catalog.h"
#include "binary/reader.h"
#include "ir/annotations.h"
#include "support/spirv.h"

namespace spvfold::test {
namespace {

void Check(VkResult result) {
  if (result < VK_SUCCESS) throw std::runtime_error("Vulkan fails with " + std::to_string(result));
}

VkDevice OpenDevice() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  Check(vkCreateInstance(&instance_info, nullptr, &instance));
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  Check(vkEnumeratePhysicalDevices(instance, &count, &physical));
  if (count == 0) throw std::runtime_error("Vulkan has no device");

  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, nullptr, VK_TRUE};
  const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, &libraries,
      VK_TRUE};
  const char* const extensions[] = {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                    VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
                                    VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                &statistics,
                                0,
                                1,
                                &queue,
                                0,
                                nullptr,
                                std::size(extensions),
                                extensions};
  VkDevice device = VK_NULL_HANDLE;
  Check(vkCreateDevice(physical, &info, nullptr, &device));
  return device;
}

VkDescriptorType KindOf(const ir::Module& module, ir::Id type, StorageClass storage) {
  if (module[type].op == Op::OpTypeSampler) return VK_DESCRIPTOR_TYPE_SAMPLER;
  if (module[type].op == Op::OpTypeSampledImage) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  if (module[type].op == Op::OpTypeImage)
    return module.literal(type, 4) == 2 ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                        : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  const bool uniform =
      storage == StorageClass::Uniform && FindDecoration(module, type, Decoration::Block);
  return uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

VkPipelineLayout CreateLayout(VkDevice device, const ir::Module& module) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const ir::Id id : module.declarations) {
    const std::optional<uint32_t> binding = FindDecoration(module, id, Decoration::Binding);
    if (!binding) continue;
    const uint32_t set = FindDecoration(module, id, Decoration::DescriptorSet).value_or(0);
    sets.resize(std::max<size_t>(sets.size(), set + 1));
    if (std::ranges::count(sets[set], *binding, &VkDescriptorSetLayoutBinding::binding) != 0)
      continue;
    ir::Id type = module.type_of(id).element;
    uint32_t count = 1;
    for (; module.type(type).kind == ir::Type::Kind::kArray; type = module.type(type).element)
      count *= std::max(module.type(type).count, 1U);
    sets[set].push_back(
        {*binding, KindOf(module, type, module.type_of(id).storage), count, VK_SHADER_STAGE_ALL});
  }
  std::vector<VkDescriptorSetLayout> layouts;
  for (const auto& bindings : sets) {
    const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               nullptr, 0, static_cast<uint32_t>(bindings.size()),
                                               bindings.data()};
    Check(vkCreateDescriptorSetLayout(device, &info, nullptr, &layouts.emplace_back()));
  }
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, 256};
  const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        nullptr,
                                        0,
                                        static_cast<uint32_t>(layouts.size()),
                                        layouts.data(),
                                        1,
                                        &range};
  VkPipelineLayout layout = VK_NULL_HANDLE;
  Check(vkCreatePipelineLayout(device, &info, nullptr, &layout));
  return layout;
}

VkPipeline CreateLibrary(VkDevice device, const ir::Module& module,
                         const VkPipelineShaderStageCreateInfo& stage) {
  const bool is_vertex = stage.stage == VK_SHADER_STAGE_VERTEX_BIT;
  std::vector<VkVertexInputAttributeDescription> attributes;
  const analysis::Interface inputs(module, ExecutionModel::Vertex, StorageClass::Input);
  for (const auto& [variable, lanes] : inputs.variables()) {
    for (uint32_t location = lanes.front().location(); location <= lanes.back().location();
         ++location) {
      attributes.push_back({location, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 16 * location});
    }
  }
  const VkVertexInputBindingDescription stream{0, 512};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      nullptr,
      0,
      1,
      &stream,
      static_cast<uint32_t>(attributes.size()),
      attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, 64, 64, 0, 1};
  const VkRect2D scissor{{0, 0}, {64, 64}};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, VK_SAMPLE_COUNT_1_BIT};

  constexpr uint32_t kTargets = 8;
  const std::vector formats(kTargets, VK_FORMAT_R32G32B32A32_SFLOAT);
  const std::vector<VkPipelineColorBlendAttachmentState> masks(kTargets, {.colorWriteMask = 0xF});
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = kTargets,
      .pAttachments = masks.data()};
  VkPipelineRenderingCreateInfo targets{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr,
                                        0, kTargets, formats.data()};
  const VkGraphicsPipelineLibraryFlagsEXT parts =
      is_vertex ? VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                      VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
                : VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
  const VkGraphicsPipelineLibraryCreateInfoEXT library{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &targets, parts};
  const VkGraphicsPipelineCreateInfo info{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      &library,
      VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
      1,
      &stage,
      &input,
      &assembly,
      nullptr,
      &viewports,
      &raster,
      &samples,
      nullptr,
      &blend,
      nullptr,
      CreateLayout(device, module)};
  VkPipeline pipeline = VK_NULL_HANDLE;
  Check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  return pipeline;
}

VkPipeline CreatePipeline(VkDevice device, const Words& words) {
  ir::Module read;
  if (!Read(words, binary::Bodies::kBlocks, read).status.ok())
    throw std::runtime_error("not a module");
  const ir::Module module = bake::Declared(read);
  const auto entry = std::ranges::find(module.preamble, Op::OpEntryPoint,
                                       [&](ir::Id id) { return module[id].op; });
  if (entry == module.preamble.end()) throw std::runtime_error("no entry point");
  const std::span<const uint32_t> declared = module.instruction(module.source(*entry).offset);
  const std::string name = grammar::ReadString(declared.subspan(3));

  // The stages' bits are in the order of their execution models.
  const ExecutionModel model{declared[1]};
  if (model != ExecutionModel::Vertex && model != ExecutionModel::Fragment &&
      model != ExecutionModel::GLCompute)
    throw std::runtime_error("another stage");
  VkPipelineShaderStageCreateInfo stage{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,  nullptr,        0,
      static_cast<VkShaderStageFlagBits>(1 << declared[1]), VK_NULL_HANDLE, name.c_str()};
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      4 * words.size(), words.data()};
  Check(vkCreateShaderModule(device, &code, nullptr, &stage.module));
  if (model != ExecutionModel::GLCompute) return CreateLibrary(device, module, stage);

  const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr,
                                         VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, stage,
                                         CreateLayout(device, module)};
  VkPipeline pipeline = VK_NULL_HANDLE;
  Check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  return pipeline;
}

int PrintStatistics(const char* path) try {
  VkDevice device = OpenDevice();
  const VkPipelineExecutableInfoKHR first{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
                                          CreatePipeline(device, ReadModule(path))};
  const auto query = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR"));
  uint32_t count = 0;
  Check(query(device, &first, &count, nullptr));
  std::vector<VkPipelineExecutableStatisticKHR> statistics(
      count, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  Check(query(device, &first, &count, statistics.data()));
  nlohmann::json named = nlohmann::json::object();
  for (const VkPipelineExecutableStatisticKHR& statistic : statistics)
    named[statistic.name] = statistic.value.u64;
  std::puts(named.dump().c_str());
  return std::fflush(stdout);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", path, error.what());
  return 1;
}

}  // namespace
}  // namespace spvfold::test

int main(int argc, char** argv) {
  for (const char* const path : std::span(argv, argc).subspan(1)) {
    // A driver may crash on a module whose features it lacks.
    const pid_t child = fork();
    if (child == 0) _exit(spvfold::test::PrintStatistics(path));
    int status = 1;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) std::puts("{}");
    std::fflush(stdout);
  }
}
