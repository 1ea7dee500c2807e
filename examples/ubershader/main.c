// usage: ubershader FOLDER
// Prepares one shader, then writes a variant for each number of lights, with and without fog.
#include <spvfold/spvfold_c.h>
#include <stdio.h>

#include "uber.frag.spv.h"

typedef struct Features {
  int32_t lights;
  uint32_t fog;  // A VkBool32.
} Features;

// An engine passes the VkSpecializationMapEntry array that it already has.
static const spvfold_specialization_entry kEntries[] = {
    {0, offsetof(Features, lights), sizeof(int32_t)},
    {1, offsetof(Features, fog), sizeof(uint32_t)},
};

// An engine would call vkCreateShaderModule here.
static bool Save(const spvfold_result* result, const char* path) {
  size_t count = 0;
  const uint32_t* words = spvfold_result_words(result, &count);
  FILE* file = fopen(path, "wb");
  const bool written = file != NULL && fwrite(words, sizeof *words, count, file) == count;
  if (file == NULL || fclose(file) != 0 || !written) {
    perror(path);
    return false;
  }
  printf("%s: %zu of %zu bytes\n", path, count * sizeof *words, sizeof uber_frag_spv);
  return true;
}

static bool MakeVariant(const spvfold_module* module, const spvfold_options* options,
                        Features features, const char* folder) {
  const spvfold_specialization specialization = {2, kEntries, sizeof features, &features};
  spvfold_result* result = spvfold_module_fold(module, options, &specialization);

  const char* message = NULL;
  for (size_t i = 0; (message = spvfold_result_diagnostic(result, i, NULL)) != NULL; ++i) {
    fprintf(stderr, "uber.frag: %s\n", message);
  }
  char path[FILENAME_MAX];
  snprintf(path, sizeof path, "%s/uber-%d-%d.spv", folder, (int)features.lights, (int)features.fog);
  const bool ok = spvfold_result_ok(result) && Save(result, path);
  spvfold_result_destroy(result);
  return ok;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: ubershader FOLDER\n", stderr);
    return 2;
  }
  spvfold_options* options = spvfold_options_create();
  if (options == NULL) return 1;
  spvfold_options_set_value(options, "scene.stops", "1.5");
  spvfold_module* module = spvfold_prepare(uber_frag_spv, sizeof uber_frag_spv / sizeof(uint32_t));

  bool ok = true;
  for (int32_t lights = 1; lights <= 3; ++lights) {
    for (uint32_t fog = 0; fog <= 1; ++fog) {
      ok = ok && MakeVariant(module, options, (Features){lights, fog}, argv[1]);
    }
  }
  spvfold_module_destroy(module);
  spvfold_options_destroy(options);
  return ok ? 0 : 1;
}
