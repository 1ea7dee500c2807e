#include "draw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define CHECK(call) Check(call, #call)

static const VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
static const VkRect2D kArea = {{0, 0}, {kSide, kSide}};

// The example draws twice and ends, so it leaves its objects to the system.
static VkPhysicalDevice physical;
static VkDevice device;

static void Check(VkResult result, const char* call) {
  if (result >= VK_SUCCESS) return;
  fprintf(stderr, "%s failed with %d\n", call, result);
  exit(1);
}

static void OpenDevice(void) {
  const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_3};
  VkInstance instance;
  CHECK(vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                 .pApplicationInfo = &application},
                         NULL, &instance));
  uint32_t count = 1;
  CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
  Check(count == 0 ? VK_ERROR_INCOMPATIBLE_DRIVER : VK_SUCCESS, "finding a device");
  const VkPhysicalDeviceVulkan13Features features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = VK_TRUE};
  const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueCount = 1, .pQueuePriorities = &(float){1}};
  CHECK(
      vkCreateDevice(physical,
                     &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                                           .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue},
                     NULL, &device));
}

static VkDeviceMemory Allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties all;
  vkGetPhysicalDeviceMemoryProperties(physical, &all);
  uint32_t type = 0;
  while (
      type + 1 < all.memoryTypeCount &&
      !(needs.memoryTypeBits >> type & 1 && (all.memoryTypes[type].propertyFlags & flags) == flags))
    ++type;
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(
      device,
      &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type}, NULL,
      &memory));
  return memory;
}

static void* MapBuffer(size_t size, VkBufferUsageFlags usage, VkBuffer* buffer) {
  CHECK(vkCreateBuffer(
      device,
      &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage},
      NULL, buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, *buffer, &needs);
  VkDeviceMemory memory =
      Allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  CHECK(vkBindBufferMemory(device, *buffer, memory, 0));
  void* data;
  CHECK(vkMapMemory(device, memory, 0, size, 0, &data));
  return data;
}

static VkDescriptorSet Upload(const Block* blocks, uint32_t count, VkPipelineLayout* layout) {
  const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  VkDescriptorSetLayoutBinding bindings[kMaxBlocks];
  for (uint32_t i = 0; i < count; ++i)
    bindings[i] = (VkDescriptorSetLayoutBinding){blocks[i].binding, type, 1,
                                                 VK_SHADER_STAGE_ALL_GRAPHICS, NULL};
  VkDescriptorSetLayout set_layout;
  CHECK(vkCreateDescriptorSetLayout(
      device,
      &(VkDescriptorSetLayoutCreateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
                                         0, count, bindings},
      NULL, &set_layout));
  CHECK(vkCreatePipelineLayout(
      device,
      &(VkPipelineLayoutCreateInfo){
          VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
          .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
          .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL_GRAPHICS, 0, 128}},
      NULL, layout));
  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorPool(
      device,
      &(VkDescriptorPoolCreateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 1,
                                    &(VkDescriptorPoolSize){type, count}},
      NULL, &pool));
  VkDescriptorSet set;
  CHECK(vkAllocateDescriptorSets(
      device,
      &(VkDescriptorSetAllocateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1,
                                     &set_layout},
      &set));
  for (uint32_t i = 0; i < count; ++i) {
    VkDescriptorBufferInfo whole = {.range = VK_WHOLE_SIZE};
    memcpy(MapBuffer(blocks[i].bytes.size, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, &whole.buffer),
           blocks[i].bytes.data, blocks[i].bytes.size);
    vkUpdateDescriptorSets(
        device, 1,
        &(VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set,
                                blocks[i].binding, 0, 1, type, .pBufferInfo = &whole},
        0, NULL);
  }
  return set;
}

static VkPipelineShaderStageCreateInfo Stage(VkShaderStageFlagBits kind, Bytes code) {
  VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                           .stage = kind, .pName = "main"};
  CHECK(
      vkCreateShaderModule(device,
                           &(VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                       NULL, 0, code.size, code.data},
                           NULL, &stage.module));
  return stage;
}

static VkPipeline CreatePipeline(Bytes vertex, Bytes fragment, VkPipelineLayout layout) {
  const VkPipelineShaderStageCreateInfo stages[] = {Stage(VK_SHADER_STAGE_VERTEX_BIT, vertex),
                                                    Stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
  const VkGraphicsPipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      &(VkPipelineRenderingCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                       .colorAttachmentCount = 1,
                                       .pColorAttachmentFormats = &kFormat},
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState =
          &(VkPipelineVertexInputStateCreateInfo){
              .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
      .pInputAssemblyState =
          &(VkPipelineInputAssemblyStateCreateInfo){
              VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
              .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .pViewportState =
          &(VkPipelineViewportStateCreateInfo){
              VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1,
              &(VkViewport){0, 0, kSide, kSide, 0, 1}, 1, &kArea},
      .pRasterizationState =
          &(VkPipelineRasterizationStateCreateInfo){
              VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
      .pMultisampleState =
          &(VkPipelineMultisampleStateCreateInfo){
              VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
              .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
      .pColorBlendState =
          &(VkPipelineColorBlendStateCreateInfo){
              VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
              .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}},
      .layout = layout};
  VkPipeline pipeline;
  CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  return pipeline;
}

static VkImage CreateTarget(void) {
  VkImage image;
  CHECK(vkCreateImage(
      device,
      &(VkImageCreateInfo){
          VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = kFormat,
          .extent = {kSide, kSide, 1}, .mipLevels = 1, .arrayLayers = 1,
          .samples = VK_SAMPLE_COUNT_1_BIT,
          .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT},
      NULL, &image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, image, &needs);
  CHECK(vkBindImageMemory(device, image, Allocate(needs, 0), 0));
  return image;
}

void Draw(Bytes vertex, Bytes fragment, const Block* blocks, uint32_t block_count, Bytes pushed,
          uint8_t* rgba) {
  if (device == VK_NULL_HANDLE) OpenDevice();
  VkPipelineLayout layout;
  VkDescriptorSet set = Upload(blocks, block_count, &layout);
  VkBuffer readback;
  const void* pixels = MapBuffer(kPictureBytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT, &readback);
  VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                  NULL,
                                  VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_IMAGE_LAYOUT_UNDEFINED,
                                  VK_IMAGE_LAYOUT_GENERAL,
                                  .image = CreateTarget(),
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  VkRenderingAttachmentInfo color = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                     .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
  CHECK(vkCreateImageView(
      device,
      &(VkImageViewCreateInfo){VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = barrier.image,
                               .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = kFormat,
                               .subresourceRange = barrier.subresourceRange},
      NULL, &color.imageView));

  VkCommandPool pool;
  CHECK(vkCreateCommandPool(
      device, &(VkCommandPoolCreateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, NULL,
      &pool));
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(
      device,
      &(VkCommandBufferAllocateInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                     .commandPool = pool, .commandBufferCount = 1},
      &commands));
  CHECK(vkBeginCommandBuffer(
      commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
  const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
  vkCmdBeginRendering(
      commands,
      &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = kArea, .layerCount = 1,
                         .colorAttachmentCount = 1, .pColorAttachments = &color});
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                    CreatePipeline(vertex, fragment, layout));
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, NULL);
  if (pushed.size != 0)
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, (uint32_t)pushed.size,
                       pushed.data);
  vkCmdDraw(commands, 3, 1, 0, 0);
  vkCmdEndRendering(commands);
  barrier.oldLayout = VK_IMAGE_LAYOUT_GENERAL;
  vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
  vkCmdCopyImageToBuffer(
      commands, barrier.image, VK_IMAGE_LAYOUT_GENERAL, readback, 1,
      &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                           .imageExtent = {kSide, kSide, 1}});
  CHECK(vkEndCommandBuffer(commands));

  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  CHECK(vkQueueSubmit(queue, 1,
                      &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                      .pCommandBuffers = &commands},
                      VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(queue));
  memcpy(rgba, pixels, kPictureBytes);
}
