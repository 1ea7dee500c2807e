// Each variant is ready for VkShaderModuleCreateInfo: pCode is its words, codeSize its size.
#include <stdio.h>

#include "lit.vert.variants.h"

int main(void) {
  for (int lights = 1; lights <= 4; ++lights) {
    for (int fog = 0; fog <= 1; ++fog) {
      const spvfold_embedded* vertex = lit_vert_spv_find(lights, fog);
      const spvfold_embedded* fragment = lit_frag_spv_find(lights, fog);
      if (vertex == NULL || fragment == NULL) {
        printf("LIGHTS=%d FOG=%d: not built\n", lights, fog);
      } else {
        printf("LIGHTS=%d FOG=%d: %zu + %zu bytes\n", lights, fog, vertex->size, fragment->size);
      }
    }
  }
  return 0;
}
