// Runs shaders on a Vulkan device: lavapipe where there is one, else the first device.
// A failure throws std::runtime_error.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "support/spirv.h"

namespace spvfold::test {

// A buffer in descriptor set 0.
struct Buffer {
  uint32_t binding = 0;
  Words words;
  bool uniform = false;  // Otherwise a storage buffer.
};

struct Job {
  std::vector<Buffer> buffers;
  Words push_constants;
  std::map<uint32_t, uint32_t> specialization;  // 32-bit values by SpecId.
  // Workgroups of a compute shader, or the width and height of a fragment shader's picture.
  std::array<uint32_t, 3> size = {1, 1, 1};
  int repeats = 1;  // Submissions of the dispatch or draw.

  // For RunFragment, in place of its own. It gets three vertices without attributes.
  Words vertex_shader;
};

struct JobResult {
  std::vector<Words> buffers;  // In the order of Job::buffers.
  std::vector<float> pixels;   // RGBA, row by row.
  // Creating the shader module and the pipeline. lavapipe leaves its code generation to the first
  // submission, so the cost of a new pipeline is this plus the first time, less a later one.
  double pipeline_seconds = 0;
  std::vector<double> submit_seconds;
};

// The entry point is "main".
JobResult RunCompute(std::span<const uint32_t> module, const Job& job);

// Draws a triangle over the whole picture. The shader may read a vec2 in [0, 1] at location 0, and
// writes a vec4 at location 0. A discarded pixel stays zero.
JobResult RunFragment(std::span<const uint32_t> module, const Job& job);

std::string VulkanDeviceName();

}  // namespace spvfold::test
