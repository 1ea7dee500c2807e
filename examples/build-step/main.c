// The arrays are ready for VkShaderModuleCreateInfo: pCode is the array, codeSize its sizeof.
#include <stdio.h>

#include "quad.vert.spv.h"
#include "tonemap.frag.spv.h"

static void Describe(const char* name, const uint32_t* code, size_t size) {
  printf("%s: SPIR-V %u.%u, %zu bytes\n", name, (unsigned)(code[1] >> 16),
         (unsigned)(code[1] >> 8 & 0xFF), size);
}

int main(void) {
  Describe("quad.vert", quad_vert_spv, sizeof quad_vert_spv);
  Describe("tonemap.frag", tonemap_frag_spv, sizeof tonemap_frag_spv);
  return 0;
}
