#include "analysis/strict.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/annotations.h"
#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::analysis {
namespace {

using ir::Attributes;
using ir::Id;
using ir::Module;

class Slicer {
 public:
  explicit Slicer(Module& module) : module_(module) {}

  void Run() {
    for (const ir::Function& function : module_.functions) {
      for (const Id variable : function.variables) Scan(function, variable);
      ForEachNode(module_, function.body, [&](Id id) { Scan(function, id); });
    }
    std::sort(feeds_.begin(), feeds_.end());
    Spread(precise_, Attributes::kFeedsPrecise);

    std::vector<Id> invariant;
    std::copy_if(module_.declarations.begin(), module_.declarations.end(),
                 std::back_inserter(invariant), [&](Id id) { return IsInvariantOutput(id); });
    if (invariant.empty()) return;
    // Any branch may decide which value reaches the output.
    invariant.insert(invariant.end(), conditions_.begin(), conditions_.end());
    Spread(invariant, Attributes::kFeedsInvariant);
  }

 private:
  bool IsInvariantOutput(Id id) const {
    if (module_[id].op != Op::OpVariable || module_.type_of(id).storage != StorageClass::Output) {
      return false;
    }
    const auto invariant = [](const ir::Decorated& d) { return d.kind == Decoration::Invariant; };
    Id type = module_.type_of(id).element;
    for (int depth = 0; depth < 2 && module_.type(type).kind == ir::Type::Kind::kArray; ++depth) {
      type = module_.type(type).element;
    }
    return AnyDecoration(module_, id, invariant) || AnyDecoration(module_, type, invariant);
  }

  bool IsPointer(Id id) const { return module_.type_of(id).kind == ir::Type::Kind::kPointer; }

  // Records the dependences that operands do not show.
  void Scan(const ir::Function& function, Id id) {
    const ir::Node& node = module_[id];
    if (node.attributes.has(Attributes::kNoContraction)) precise_.push_back(id);
    const Id first = module_.operand(id, 0);
    switch (node.op) {
      case Op::If:
      case Op::Switch:
      case Op::OpBranchConditional:
      case Op::OpSwitch:
        return conditions_.push_back(first);
      case Op::OpReturnValue:
        return feeds_.push_back({function.node, first});
      case Op::OpFunctionCall:
        return ScanCall(id);
      default:
        if (ir::HasTrait(node.op, ir::kRemovable)) return;
    }
    for (const uint32_t operand : module_.operand_words(id)) {
      if (IsPointer({operand})) feeds_.emplace_back(PointerRoot(module_, {operand}), id);
    }
  }

  void ScanCall(Id call) {
    const std::optional<uint32_t> callee = module_.FunctionIndex(module_.operand(call, 0));
    if (!callee) return;
    const std::vector<Id>& parameters = module_.functions[*callee].parameters;
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      const Id argument = module_.operand(call, i + 1);
      feeds_.emplace_back(parameters[i], argument);
      if (IsPointer(argument)) feeds_.emplace_back(PointerRoot(module_, argument), parameters[i]);
    }
  }

  void Spread(std::vector<Id> work, Attributes::Bit mark) {
    std::vector<bool> seen(module_.size());
    while (!work.empty()) {
      const Id id = work.back();
      work.pop_back();
      if (seen[id.index]) continue;
      seen[id.index] = true;
      ir::Node& node = module_[id];
      const bool global = node.has(ir::Node::kGlobal);
      // Reads of memory are the same in and out of a slice, and may be shared.
      const bool reads = node.op == Op::OpLoad || ir::IsAccessChain(node.op);
      if (id && !reads && (!global || node.op == Op::OpVariable)) node.attributes.bits |= mark;
      if (!global) {
        for (const uint32_t operand : module_.operand_words(id)) work.push_back({operand});
      }
      for (auto feed = std::lower_bound(feeds_.begin(), feeds_.end(), std::pair(id, Id{}));
           feed != feeds_.end() && feed->first == id; ++feed) {
        work.push_back(feed->second);
      }
    }
  }

  Module& module_;
  std::vector<std::pair<Id, Id>> feeds_;  // The second feeds the first.
  std::vector<Id> precise_;
  std::vector<Id> conditions_;
};

}  // namespace

void MarkStrictSlices(Module& module) {
  if (module.has_strict) Slicer(module).Run();
}

}  // namespace spvfold::analysis
