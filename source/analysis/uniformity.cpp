#include "analysis/uniformity.h"

#include <unordered_map>
#include <vector>

#include "ir/annotations.h"
#include "ir/traits.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using ir::Id;
using ir::Module;
using ir::Node;

Rate OfInput(const Module& module, Id variable) {
  const std::optional<uint32_t> built_in = FindDecoration(module, variable, Decoration::BuiltIn);
  switch (static_cast<BuiltIn>(built_in.value_or(0))) {
    case BuiltIn::NumWorkgroups:
    case BuiltIn::WorkgroupId:
    case BuiltIn::SubgroupSize:
    case BuiltIn::NumSubgroups:
    case BuiltIn::SubgroupId:
    case BuiltIn::BaseVertex:
    case BuiltIn::BaseInstance:
    case BuiltIn::DrawIndex:
      return Rate::kWave;
    default:
      return Rate::kVarying;
  }
}

bool IsUniformBlock(const Module& module, Id variable) {
  Id block = module.type_of(variable).element;
  for (int depth = module.type(block).depth;
       depth > 0 && module.type(block).kind == ir::Type::Kind::kArray; --depth) {
    block = module.type(block).element;
  }
  return FindDecoration(module, block, Decoration::Block).has_value();
}

Rate OfVariable(const Module& module, Id variable) {
  if (!module[variable].has(Node::kReadOnly)) return Rate::kVarying;
  switch (module.type_of(variable).storage) {
    case StorageClass::Input:
      return OfInput(module, variable);
    case StorageClass::PushConstant:
      return Rate::kDraw;
    case StorageClass::Uniform:
      return IsUniformBlock(module, variable) ? Rate::kDraw : Rate::kWave;
    case StorageClass::Function:
    case StorageClass::Private:
      return module[module.operand(variable, 0)].has(Node::kConstant) ? Rate::kConstant
                                                                      : Rate::kWave;
    default:
      return Rate::kWave;
  }
}

}  // namespace

// Rates start low and only rise, so a loop's phis need a second look when a later value rises.
class Uniformity::Scanner : public ir::Visitor<Scanner> {
 public:
  explicit Scanner(Uniformity& owner) : Visitor(owner.module_), owner_(owner) {}

  void Run(const ir::Function& function) {
    structured_ = function.structured;
    for (int round = 0; round == 0 || unsettled_; ++round) {
      // One round with every loop at its worst ends a long chain of phis that feed each other.
      gives_up_ = round == kMaxUniformityRounds;
      unsettled_ = false;
      VisitRegion(function.body);
      first_round_ = false;
    }
  }

  void VisitPhi(Id) {}
  void VisitNode(Id id) {
    if (module_[id].op == Exit) return Leave(module_.exit(id).label);
    owner_.Update(id);
  }

  void VisitConstruct(Id id) {
    const ir::Construct construct = module_.construct(id);
    if (module_[id].op == Loop) return VisitLoop(id, construct);
    const Id subject = module_.operand(id, 0);
    const Rate condition = subject ? owner_.Of(subject) : Rate::kConstant;
    const size_t depth = Open(construct.merge, condition);
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      if (const ir::LabelId entry = module_[construct.region(i)].entry)
        depths_[entry.index] = depth;
    }
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      SetPhis(module_[construct.region(i)].entry, frames_[depth].control);
      VisitRegion(construct.region(i));
    }
    Close(id, construct.merge);
  }

 private:
  // A label that the code being visited may exit to.
  struct Frame {
    Rate control;  // Of its own condition, and of the exits that have gone to it so far.
    Rate passing = Rate::kConstant;  // Of the exits that have gone past it.
  };

  size_t Open(ir::LabelId label, Rate condition) {
    frames_.push_back({condition});
    return depths_[label.index] = frames_.size() - 1;
  }

  void Close(Id id, ir::LabelId merge) {
    SetPhis(merge, frames_.back().control);
    owner_.rates_[id] = {frames_.back().control | frames_.back().passing, true};
    frames_.pop_back();
  }

  void Leave(ir::LabelId label) {
    const auto found = depths_.find(label.index);
    if (found == depths_.end() || found->second >= frames_.size()) return;
    Rate control = Rate::kConstant;
    for (size_t i = frames_.size() - 1; i > found->second; --i)
      frames_[i].passing |= control |= frames_[i].control;
    frames_[found->second].control |= control;
  }

  void VisitLoop(Id id, const ir::Construct& construct) {
    const ir::Range phis = module_[module_[construct.region(0)].entry].phis;
    const ir::LabelId continuing = module_[construct.region(1)].entry;
    for (const Id phi : module_.ids(phis)) {
      const Rate before = first_round_ ? Rate::kConstant : owner_.Of(phi);
      const Rate rate = gives_up_ ? Rate::kVarying : before | owner_.Of(module_.operand(phi, 0));
      owner_.rates_[phi] = {rate, true};
    }
    Open(construct.merge, Rate::kConstant);
    Open(continuing, Rate::kConstant);
    VisitRegion(construct.region(0));
    SetPhis(continuing, frames_.back().control);
    frames_.pop_back();
    VisitRegion(construct.region(1));
    for (const Id phi : module_.ids(phis)) {
      const Rate rate =
          owner_.Of(phi) | Operands(phi) | frames_.back().control | frames_.back().passing;
      unsettled_ |= rate != owner_.Of(phi);
      owner_.rates_[phi].rate = rate;
    }
    Close(id, construct.merge);
  }

  Rate Operands(Id id) const {
    Rate rate = Rate::kConstant;
    for (const uint32_t operand : module_.operand_words(id)) rate |= owner_.Of({operand});
    return rate;
  }

  void SetPhis(ir::LabelId label, Rate control) {
    for (const Id phi : module_.ids(module_[label].phis))
      owner_.rates_[phi] = {structured_ ? control | Operands(phi) : Rate::kVarying, true};
  }

  Uniformity& owner_;
  std::vector<Frame> frames_;
  std::unordered_map<uint32_t, size_t> depths_;  // Of each label's frame. A header has none.
  bool structured_ = false;
  bool first_round_ = true;
  bool gives_up_ = false;
  bool unsettled_ = false;
};

void Uniformity::Analyze(const ir::Function& function) {
  if (function.body) Scanner(*this).Run(function);
}

Rate Uniformity::Update(Id id) {
  const Rate rate = OfInstruction(id);
  rates_[id] = {rate, true};
  return rate;
}

Rate Uniformity::Of(Id id) const {
  const Entry entry = rates_.Get(id);
  if (entry.known) return entry.rate;
  if (module_[id].has(Node::kConstant)) return Rate::kConstant;
  if (!module_[id].has(Node::kGlobal) && module_[id].op != OpVariable) return Rate::kVarying;
  const Rate rate = OfGlobal(id);
  rates_[id] = {rate, true};
  return rate;
}

Rate Uniformity::OfGlobal(Id id) const {
  const Op op = module_[id].op;
  if (op == OpVariable) return OfVariable(module_, id);
  if (op == OpUndef || (op >= OpConstantTrue && op <= OpConstantNull)) return Rate::kConstant;
  return op >= OpSpecConstantTrue && op <= OpSpecConstantOp ? Rate::kSpecialized : Rate::kVarying;
}

Rate Uniformity::OfInstruction(Id id) const {
  const Node& node = module_[id];
  if (node.op == OpUndef) return Rate::kConstant;
  if (node.op == OpVariable) return OfVariable(module_, id);
  if (node.attributes.has(ir::Attributes::kSealed) ||
      module_.type(node.type).kind == ir::Type::Kind::kCooperative) {
    return Rate::kVarying;
  }
  if (node.op == OpLoad) {
    // An address in a push constant is uniform, but what it points to may be written.
    const Id pointer = module_.operand(id, 0);
    const bool fixed = module_[PointerRoot(module_, pointer)].op == OpVariable;
    return fixed && IsPlainAccess(module_, id) ? Of(pointer) : Rate::kVarying;
  }
  if (!ir::HasTrait(node.op, ir::kReusable) || ir::HasTrait(node.op, ir::kReadsImage) ||
      (node.op >= OpDPdx && node.op <= OpFwidthCoarse)) {
    return Rate::kVarying;
  }
  Rate rate = Rate::kConstant;
  for (const uint32_t operand : module_.operand_words(id)) rate |= Of({operand});
  return rate;
}

}  // namespace spvfold::analysis
