#include "analysis/loops.h"

#include <map>

#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::analysis {
namespace {

using ir::Id;

// Looks for a value that can be neither stored nor repeated, and that is used outside its region.
class FragileLeaks : public ir::Visitor<FragileLeaks> {
 public:
  explicit FragileLeaks(const ir::Module& module) : Visitor(module) {}

  void VisitRegion(ir::RegionId region) {
    const size_t first = open_.size();
    Visitor::VisitRegion(region);
    for (; open_.size() > first; open_.pop_back()) closed_[open_.back()] = true;
  }

  void VisitPhi(Id phi) { found |= module_.type_of(phi).leaves == 0; }

  void VisitNode(Id id) {
    bool fragile = !IsRepeatable(module_, id);
    for (const uint32_t operand : module_.operand_words(id)) {
      const auto entry = closed_.find({operand});
      fragile |= entry != closed_.end();
      found |= entry != closed_.end() && entry->second;
    }
    if (!fragile || !module_[id].type || module_.type_of(id).leaves != 0) return;
    closed_[id] = false;
    open_.push_back(id);
  }

  bool found = false;

 private:
  std::map<Id, bool> closed_;  // Of each such value, whether its region has ended.
  std::vector<Id> open_;
};

}  // namespace

bool IsRepeatable(const ir::Module& module, Id id) {
  const Op op = module[id].op;
  if (op != Op::OpLoad) {
    return (ir::HasTrait(op, ir::kReusable) && !ir::HasTrait(op, ir::kReadsImage)) ||
           op == Op::OpImageTexelPointer;
  }
  const Id pointer = module.operand(id, 0);
  return module[PointerRoot(module, pointer)].has(ir::Node::kReadOnly) ||
         module.type_of(pointer).storage == StorageClass::UniformConstant;
}

bool MayGainEdges(const ir::Module& module, const ir::Function& function) {
  FragileLeaks leaks(module);
  leaks.VisitRegion(function.body);
  return !leaks.found;
}

}  // namespace spvfold::analysis
