#include "analysis/strict.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/dependences.h"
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
  explicit Slicer(Module& module) : module_(module), dependences_(module) {}

  void Run() {
    for (const ir::Function& function : module_.functions) {
      for (const Id variable : function.variables) Scan(function, variable);
      ForEachNode(module_, function.body, [&](Id id) { Scan(function, id); });
    }
    dependences_.Sort();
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

  void Scan(const ir::Function& function, Id id) {
    const Op op = module_[id].op;
    if (module_[id].attributes.has(Attributes::kNoContraction)) precise_.push_back(id);
    if (op == Op::If || op == Op::Switch || op == Op::OpBranchConditional || op == Op::OpSwitch)
      conditions_.push_back(module_.operand(id, 0));
    dependences_.Scan(function, id);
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
      dependences_.ForEachInput(id, [&](Id input) { work.push_back(input); });
    }
  }

  Module& module_;
  Dependences dependences_;
  std::vector<Id> precise_;
  std::vector<Id> conditions_;
};

}  // namespace

void MarkStrictSlices(Module& module) {
  if (module.has_strict) Slicer(module).Run();
}

}  // namespace spvfold::analysis
