// Everything between reading a module and having its new words.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bake/baking.h"
#include "ir/module.h"
#include "rules/settings.h"
#include "support/status.h"
#include "passes/pipeline.h"

namespace spvfold::bake {

struct Folded {
  std::optional<std::vector<uint32_t>> words;  // None past one of SPIR-V's limits.
  bool changed = false;
  Status status;  // Why the baking could not be honoured.
};

// Fold in two steps, for whoever has more to do to the IR between them. All three must outlive it.
class Folder {
 public:
  Folder(ir::Module& module, const rules::Settings& settings, const Baking& baking);

  Status Optimize();
  passes::Pipeline& pipeline() { return pipeline_; }
  Folded Finish();

 private:
  ir::Module& module_;
  const Baking& baking_;
  passes::Pipeline pipeline_;
};

// Takes a module as it was read.
Folded Fold(ir::Module& module, const rules::Settings& settings, const Baking& baking = {});

// Bakes and folds nothing, for other passes to go on from. Takes a module that was read as blocks.
Folded BakeOnly(ir::Module& module, const Baking& baking);

}  // namespace spvfold::bake
