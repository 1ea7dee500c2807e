// The dependences that operands do not show: through memory, parameters and results. They ignore
// the order of instructions and tell no two calls apart, so a slice may cover more, never less.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/module.h"
#include "ir/traits.h"

namespace spvfold::analysis {

class Dependences {
 public:
  explicit Dependences(const ir::Module& module) : module_(module) {}

  // Takes each node of each function, and then Sort.
  void Scan(const ir::Function& function, ir::Id id) {
    if (!ir::HasTrait(module_[id].op, ir::kRemovable)) ScanEffect(function, id);
  }
  void Sort() { std::sort(edges_.begin(), edges_.end()); }

  // Calls `visit` on all that the node is computed from. Memory is computed from its writes.
  template <typename Visit>
  void ForEachInput(ir::Id id, const Visit& visit) const {
    if (!module_[id].has(ir::Node::kGlobal)) {
      for (const uint32_t operand : module_.operand_words(id)) visit(ir::Id{operand});
    }
    // Only a value, or the root of a pointer, has such edges.
    if (ir::HasTrait(module_[id].op, ir::kReusable) && !IsPointer(id)) return;
    for (auto edge = std::lower_bound(edges_.begin(), edges_.end(), std::pair(id, ir::Id{}));
         edge != edges_.end() && edge->first == id; ++edge) {
      visit(edge->second);
    }
  }

 private:
  bool IsPointer(ir::Id id) const { return module_.type_of(id).kind == ir::Type::Kind::kPointer; }
  void ScanEffect(const ir::Function& function, ir::Id id);

  const ir::Module& module_;
  std::vector<std::pair<ir::Id, ir::Id>> edges_;  // The second feeds the first.
};

}  // namespace spvfold::analysis
