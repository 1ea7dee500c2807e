// The instructions that give one load its baked value.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "bake/baking.h"
#include "ir/editor.h"

namespace spvfold::bake {

// The baked parts that a pointer may point to.
struct Targets {
  // A run-time index. If the array goes on past its last baked element, one more place stands for
  // all the rest.
  struct Dimension {
    uint32_t places = 0;
  };

  std::vector<Dimension> dimensions;
  // One for each combination of places, the last dimension fastest. Null where nothing is baked.
  std::vector<const BakedPart*> parts;
  ir::Id type;  // Of each part.
  bool too_many = false;

  bool any = true;  // Some part is not null.
};

// `indices` lead from an object of `type`, as in an access chain. None stands for a run-time index.
Targets FindTargets(const ir::Module& module, const BakedPart& contents, ir::Id type,
                    std::span<const std::optional<uint64_t>> indices);

// Run-time indices read tables of constants in Function memory, which the walk removes where it
// learns the index. The tables have types of their own, as Function memory may have no layout.
class BakedValueBuilder {
 public:
  BakedValueBuilder(ir::Editor& editor, ir::Function& function)
      : editor_(editor), module_(editor.module()), function_(function) {}

  // Inserts before `anchor` what follows `load`, and gives the value to use in its place; none if
  // the type allows no such value. `load` is used only for the parts that are not baked.
  // There is an index for each dimension. The targets must outlive the builder.
  ir::Id Build(const Targets& targets, std::span<const ir::Id> indices, ir::Id load, ir::Id anchor);

  // A conversion of a storage-only value from Build cannot fold, so this rewrites it to start from
  // 32 bits.
  void WidenConversion(ir::Id conversion);

 private:
  using Parts = std::span<const BakedPart* const>;

  ir::Id Emit(Op op, ir::Id type, std::span<const ir::Id> ids,
              std::span<const uint32_t> literals = {});
  ir::Id Emit(Op op, ir::Id type, std::initializer_list<ir::Id> ids,
              std::initializer_list<uint32_t> literals = {}) {
    return Emit(op, type, std::span(ids), std::span(literals));
  }

  // The instructions for the first load of some targets, which later ones copy.
  struct Template {
    ir::Id load;
    std::vector<ir::Id> indices;  // Copies of that load's.
    std::vector<ir::Id> nodes;
    ir::Id value;
  };

  ir::Id Repeat(const Template& first, std::span<const ir::Id> indices);
  ir::Id Place(const Targets::Dimension& dimension, ir::Id index);
  ir::Id Lookup(std::vector<ir::Id> constants);
  ir::Id Patch(ir::Id type, Parts parts, ir::Id loaded);
  ir::Id PatchComposite(ir::Id type, Parts parts, ir::Id loaded);
  ir::Id PatchLanes(ir::Id type, eval::Shape stored, Parts parts, ir::Id loaded);
  ir::Id PatchNarrow(ir::Id type, Parts parts, ir::Id loaded);

  ir::Editor& editor_;
  ir::Module& module_;
  ir::Function& function_;
  std::map<ir::Id, ir::Id> tables_;  // By initializer.
  std::map<ir::Id, ir::Id> wide_;    // The 32-bit value that a storage-only one was made from.

  std::map<std::pair<const Targets*, std::vector<ir::Id>>, Template>
      templates_;  // Also by the types of the indices.

  // Of the load at hand.
  ir::Id load_;
  std::vector<Targets::Dimension> dimensions_;
  Template* making_ = nullptr;
  ir::Id anchor_;
};

}  // namespace spvfold::bake
