#include "support/vulkan.h"

#include <vulkan/vulkan.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <stdexcept>

namespace spvfold::test {
namespace {

constexpr VkFormat kPixelFormat = VK_FORMAT_R32G32B32A32_SFLOAT;

constexpr const char* kFullScreenTriangle = R"(#version 450
layout(location = 0) out vec2 uv;
void main() {
  uv = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2);
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
})";

void Check(VkResult result, const char* what) {
  if (result == VK_SUCCESS) return;
  throw std::runtime_error(std::string("Vulkan: cannot ") + what + ": " + std::to_string(result));
}

double Seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// One for the process, never destroyed: drivers dislike being unloaded during exit.
class Device {
 public:
  static const Device& Get() {
    static const Device* const device = new Device;
    return *device;
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  uint32_t family = 0;
  std::string name;

 private:
  Device() {
#ifdef SPVFOLD_LAVAPIPE_MANIFEST
    setenv("VK_ICD_FILENAMES", SPVFOLD_LAVAPIPE_MANIFEST, /*overwrite=*/0);
#endif
    // A warm cache would hide the cost of creating a pipeline.
    setenv("MESA_SHADER_CACHE_DISABLE", "true", /*overwrite=*/0);
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
    Check(vkCreateInstance(&info, nullptr, &instance), "create an instance (is lavapipe there?)");
    ChoosePhysicalDevice();
    ChooseFamily();
    CreateDevice();
  }

  void ChoosePhysicalDevice() {
    uint32_t count = 0;
    Check(vkEnumeratePhysicalDevices(instance, &count, nullptr), "list devices");
    std::vector<VkPhysicalDevice> devices(count);
    Check(vkEnumeratePhysicalDevices(instance, &count, devices.data()), "list devices");
    for (VkPhysicalDevice candidate : devices) {
      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties(candidate, &properties);
      if (physical && properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) continue;
      physical = candidate;
      name = properties.deviceName;
    }
    if (!physical) throw std::runtime_error("Vulkan: no device");
  }

  void ChooseFamily() {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
    constexpr VkQueueFlags kNeeded = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while (family < count && (families[family].queueFlags & kNeeded) != kNeeded) ++family;
    if (family == count) throw std::runtime_error("Vulkan: no queue for graphics and compute");
  }

  // With every feature that the device has.
  void CreateDevice() {
    VkPhysicalDeviceVulkan13Features features13{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features features12{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features13};
    VkPhysicalDeviceVulkan11Features features11{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features12};
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       .pNext = &features11};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queues};
    Check(vkCreateDevice(physical, &info, nullptr, &handle), "create a device");
    vkGetDeviceQueue(handle, family, 0, &queue);
  }
};

// The Vulkan objects of one job.
class Run {
 public:
  explicit Run(const Job& job) : job_(job) {
    for (const auto& [id, value] : job.specialization) {
      entries_.push_back({id, static_cast<uint32_t>(constants_.size() * 4), 4});
      constants_.push_back(value);
    }
    specialization_ = {static_cast<uint32_t>(entries_.size()), entries_.data(),
                       constants_.size() * 4, constants_.data()};
  }

  ~Run() {
    std::for_each(destructors_.rbegin(), destructors_.rend(), [](auto& destroy) { destroy(); });
  }

  JobResult Compute(std::span<const uint32_t> module) {
    CreateResources();
    VkPipeline pipeline = VK_NULL_HANDLE;
    result_.pipeline_seconds = Seconds([&] {
      const VkComputePipelineCreateInfo info{
          .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
          .stage = ShaderStage(module, VK_SHADER_STAGE_COMPUTE_BIT),
          .layout = layout_};
      Check(vkCreateComputePipelines(device_, nullptr, 1, &info, nullptr, &pipeline),
            "create the pipeline");
    });
    VkCommandBuffer commands = Begin(VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(commands, job_.size[0], job_.size[1], job_.size[2]);
    Submit(commands);
    return result_;
  }

  JobResult Fragment(std::span<const uint32_t> module) {
    static const Words vertex = CompileGlsl(kFullScreenTriangle, Stage::kVertex);
    CreateResources();
    const VkRect2D area{{0, 0}, {job_.size[0], job_.size[1]}};
    result_.pixels.resize(size_t{4} * job_.size[0] * job_.size[1]);
    const Mapped pixels = CreateBuffer(result_.pixels.size() * 4, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkImage image = CreateImage();
    VkPipeline pipeline = VK_NULL_HANDLE;
    result_.pipeline_seconds = Seconds([&] {
      pipeline =
          CreateGraphics(job_.vertex_shader.empty() ? vertex : job_.vertex_shader, module, area);
    });

    VkCommandBuffer commands = Begin(VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    Transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED);
    Draw(commands, image, area);
    Transition(commands, image, VK_IMAGE_LAYOUT_GENERAL);
    const VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 .imageExtent = {job_.size[0], job_.size[1], 1}};
    vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, pixels.buffer, 1, &copy);
    Submit(commands);
    std::memcpy(result_.pixels.data(), pixels.data, result_.pixels.size() * 4);
    return result_;
  }

 private:
  struct Mapped {
    VkBuffer buffer;
    void* data;
  };

  template <class Info, class Handle>
  Handle Create(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    Check(create(device_, &info, nullptr, &handle), "create an object");
    destructors_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
    return handle;
  }

  VkDeviceMemory Allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(Device::Get().physical, &properties);
    for (uint32_t i = 0; i < properties.memoryTypeCount; ++i) {
      if (!(needs.memoryTypeBits >> i & 1)) continue;
      if ((properties.memoryTypes[i].propertyFlags & flags) != flags) continue;
      return Create(vkAllocateMemory, vkFreeMemory,
                    {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, i});
    }
    throw std::runtime_error("Vulkan: no suitable memory");
  }

  Mapped CreateBuffer(size_t bytes, VkBufferUsageFlags usage) {
    Mapped mapped{};
    mapped.buffer =
        Create(vkCreateBuffer, vkDestroyBuffer,
               {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage});
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, mapped.buffer, &needs);
    VkDeviceMemory memory =
        Allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    Check(vkBindBufferMemory(device_, mapped.buffer, memory, 0), "bind memory");
    Check(vkMapMemory(device_, memory, 0, bytes, 0, &mapped.data), "map memory");
    return mapped;
  }

  static VkDescriptorType DescriptorType(const Buffer& buffer) {
    return buffer.uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  }

  void CreateResources() {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    bindings.reserve(job_.buffers.size());
    for (const Buffer& buffer : job_.buffers) {
      bindings.push_back({buffer.binding, DescriptorType(buffer), 1, VK_SHADER_STAGE_ALL, nullptr});
    }
    const auto count = static_cast<uint32_t>(bindings.size());
    VkDescriptorSetLayout set_layout = Create(
        vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count, bindings.data()});
    const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, PushBytes()};
    layout_ = Create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout,
                      PushBytes() ? 1u : 0u, &range});
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count + 1},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count + 1}};
    VkDescriptorPool pool =
        Create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 2, sizes});
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           pool, 1, &set_layout};
    Check(vkAllocateDescriptorSets(device_, &info, &set_), "allocate descriptors");
    for (const Buffer& buffer : job_.buffers) Upload(buffer);
  }

  void Upload(const Buffer& buffer) {
    const Mapped mapped =
        CreateBuffer(buffer.words.size() * 4,
                     VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    std::memcpy(mapped.data, buffer.words.data(), buffer.words.size() * 4);
    buffers_.push_back(mapped);
    const VkDescriptorBufferInfo whole{mapped.buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set_,
                                     .dstBinding = buffer.binding,
                                     .descriptorCount = 1,
                                     .descriptorType = DescriptorType(buffer),
                                     .pBufferInfo = &whole};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  }

  uint32_t PushBytes() const { return static_cast<uint32_t>(job_.push_constants.size() * 4); }

  VkPipelineShaderStageCreateInfo ShaderStage(std::span<const uint32_t> module,
                                              VkShaderStageFlagBits stage) {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = Create(vkCreateShaderModule, vkDestroyShaderModule,
                             {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                              module.size_bytes(), module.data()}),
            .pName = "main",
            .pSpecializationInfo = &specialization_};
  }

  VkImage CreateImage() {
    VkImage image =
        Create(vkCreateImage, vkDestroyImage,
               {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                .imageType = VK_IMAGE_TYPE_2D,
                .format = kPixelFormat,
                .extent = {job_.size[0], job_.size[1], 1},
                .mipLevels = 1,
                .arrayLayers = 1,
                .samples = VK_SAMPLE_COUNT_1_BIT,
                .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_, image, &needs);
    Check(vkBindImageMemory(device_, image, Allocate(needs, 0), 0), "bind memory");
    return image;
  }

  VkPipeline CreateGraphics(std::span<const uint32_t> vertex, std::span<const uint32_t> fragment,
                            const VkRect2D& area) {
    const VkPipelineShaderStageCreateInfo stages[] = {
        ShaderStage(vertex, VK_SHADER_STAGE_VERTEX_BIT),
        ShaderStage(fragment, VK_SHADER_STAGE_FRAGMENT_BIT)};
    const VkPipelineVertexInputStateCreateInfo input{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{
        0, 0, static_cast<float>(area.extent.width), static_cast<float>(area.extent.height), 0, 1};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState all_channels{.colorWriteMask = 0xF};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &all_channels};
    const VkPipelineRenderingCreateInfo rendering{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &kPixelFormat};
    const VkGraphicsPipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewports,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .layout = layout_};
    VkPipeline pipeline = VK_NULL_HANDLE;
    Check(vkCreateGraphicsPipelines(device_, nullptr, 1, &info, nullptr, &pipeline),
          "create the pipeline");
    return pipeline;
  }

  static void Transition(VkCommandBuffer commands, VkImage image, VkImageLayout from) {
    const VkImageMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                         &barrier);
  }

  void Draw(VkCommandBuffer commands, VkImage image, const VkRect2D& area) {
    const VkRenderingAttachmentInfo color{
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = Create(vkCreateImageView, vkDestroyImageView,
                            {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                             .image = image,
                             .viewType = VK_IMAGE_VIEW_TYPE_2D,
                             .format = kPixelFormat,
                             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}}),
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
    const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                    .renderArea = area,
                                    .layerCount = 1,
                                    .colorAttachmentCount = 1,
                                    .pColorAttachments = &color};
    vkCmdBeginRendering(commands, &rendering);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
  }

  // Takes ownership of the pipeline.
  VkCommandBuffer Begin(VkPipelineBindPoint point, VkPipeline pipeline) {
    destructors_.emplace_back([=, this] { vkDestroyPipeline(device_, pipeline, nullptr); });
    VkCommandPool pool =
        Create(vkCreateCommandPool, vkDestroyCommandPool,
               {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, Device::Get().family});
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                           pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Check(vkAllocateCommandBuffers(device_, &info, &commands), "allocate commands");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    Check(vkBeginCommandBuffer(commands, &begin), "record commands");
    vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, layout_, 0, 1, &set_, 0, nullptr);
    if (PushBytes()) {
      vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_ALL, 0, PushBytes(),
                         job_.push_constants.data());
    }
    return commands;
  }

  void Submit(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &barrier, 0, nullptr, 0, nullptr);
    Check(vkEndCommandBuffer(commands), "record commands");
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    for (int i = 0; i < job_.repeats; ++i) {
      result_.submit_seconds.push_back(Seconds([&] {
        Check(vkQueueSubmit(Device::Get().queue, 1, &submit, nullptr), "submit");
        Check(vkQueueWaitIdle(Device::Get().queue), "finish");
      }));
    }
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const auto* words = static_cast<const uint32_t*>(buffers_[i].data);
      result_.buffers.emplace_back(words, words + job_.buffers[i].words.size());
    }
  }

  const Job& job_;
  VkDevice device_ = Device::Get().handle;
  std::vector<std::function<void()>> destructors_;
  std::vector<VkSpecializationMapEntry> entries_;
  Words constants_;
  VkSpecializationInfo specialization_{};
  std::vector<Mapped> buffers_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  JobResult result_;
};

}  // namespace

JobResult RunCompute(std::span<const uint32_t> module, const Job& job) {
  return Run(job).Compute(module);
}

JobResult RunFragment(std::span<const uint32_t> module, const Job& job) {
  return Run(job).Fragment(module);
}

std::string VulkanDeviceName() { return Device::Get().name; }

}  // namespace spvfold::test
