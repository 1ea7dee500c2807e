// The pipelines file, as docs/pipelines.md describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bake/json.h"
#include "bake/variants.h"

namespace spvfold::driver {

class Input;

struct Pipeline {
  struct Stage {
    std::string file;              // Relative to the pipelines file, with forward slashes.
    std::string entry;             // Empty for a module's only one.
    const Input* input = nullptr;  // See Project.

    std::string text() const { return entry.empty() ? file : file + ", " + bake::Printable(entry); }
  };

  std::string name;
  std::string origin;  // The file and the pipeline, for messages.
  std::vector<Stage> stages;
  bake::Variant values;
  std::vector<NamedValue> axes;
  PreshaderOptions preshader;
  bool names_sources = false;  // `preshader.from` is its own.
  bake::VariantSet variants;   // See Project.
};

// Takes UTF-8. Each pipeline's preshader starts out as `common`.
Status ParsePipelinesFile(std::string_view json, std::string_view file_name,
                          const PreshaderOptions& common, std::vector<Pipeline>& pipelines);

}  // namespace spvfold::driver
