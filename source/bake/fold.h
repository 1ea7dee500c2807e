// Everything between reading a module and having its new words.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bake/baking.h"
#include "ir/module.h"
#include "passes/pipeline.h"
#include "rules/settings.h"
#include "support/status.h"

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

// A module for which all has been done that no value can change.
struct Prepared {
  ir::Module module;
  std::vector<ir::FloatControls> controls;
};

// Both take a module as it was read. The second says whether Fold is Prepare and then Specialize.
bool CanPrepare(const ir::Module& module);
bool Specializes(const ir::Module& module, const Baking& baking, bool quick);

// Gives the controls.
std::vector<ir::FloatControls> Prepare(ir::Module& module, rules::Settings settings);

// Takes a module that was prepared with the same rules and float mode.
Folded Specialize(ir::Module& module, std::span<const ir::FloatControls> controls,
                  const rules::Settings& settings, const Baking& baking);

// Bakes and folds nothing, for other passes to go on from. Takes a module that was read as blocks.
Folded BakeOnly(ir::Module& module, const Baking& baking);

}  // namespace spvfold::bake
