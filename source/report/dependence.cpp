#include "report/dependence.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "ir/visitor.h"
#include "rules/rule.h"

namespace spvfold::report {
namespace {

using ir::Id;
using ir::Module;
using ir::Node;

// What waits for more values than this did not nearly fold.
constexpr size_t kMaxNeeds = 8;

// Of a value that would be known once its needs were baked, or of a pointer to one.
struct Known {
  std::vector<Bakeable> needs;
  bool counts = false;  // It also takes a loop's counter, so it is known only in an unrolled loop.
  Id place_type;        // If it is its one need itself, or points to it: the type of that.
};

class Analysis : public ir::Visitor<Analysis> {
 public:
  explicit Analysis(const Module& module) : Visitor(module) {}

  std::vector<Dependence> Run(const std::vector<Id>& bakeable) {
    for (const Id id : bakeable) {
      const bool is_variable = module_[id].op == Op::OpVariable;
      Set(id, Known{{{id}}, false, is_variable ? module_.type_of(id).element : Id{}});
    }
    for (const Id id : module_.declarations) {
      const Op op = module_[id].op;
      if (op == Op::OpSpecConstantOp || op == Op::OpSpecConstantComposite) Set(id, Operands(id));
    }
    for (const ir::Function& function : module_.functions) {
      if (function.live) VisitRegion(function.body);
    }
    return std::move(found_);
  }

  void VisitConstruct(Id id) {
    const ir::Construct construct = module_.construct(id);
    const bool is_loop = module_[id].op == Op::Loop;
    const std::optional<Known> subject = is_loop ? std::nullopt : Get(module_.operand(id, 0));
    if (subject && !subject->counts) Note(id, subject);
    if (subject && subject->counts && Leaves(construct, loop_)) Note(loop_, subject);
    for (const Id phi : module_.ids(module_[module_[construct.first_region].entry].phis)) {
      if (is_loop) Set(phi, Counter(phi));
    }
    const Id outer = std::exchange(loop_, is_loop ? id : loop_);
    VisitRegionsOf(id);
    loop_ = outer;
    for (const Id phi : module_.ids(module_[construct.merge].phis))
      Set(phi, Join(subject, Operands(phi)));
  }

  void VisitPhi(Id) {}

  void VisitNode(Id id) {
    const Op op = module_[id].op;
    if (op == Op::OpBranchConditional || op == Op::OpSwitch) {
      Note(id, Get(module_.operand(id, 0)));
    } else if (ir::IsAccessChain(op)) {
      Set(id, Chain(id));
    } else if (op == Op::OpCompositeExtract) {
      Set(id, Extract(id));
    } else if (op == Op::OpLoad || op == Op::OpCopyObject || op == Op::OpCopyLogical) {
      Set(id, Get(module_.operand(id, 0)));
    } else if (IsArithmetic(op)) {
      const std::optional<Known> known = Operands(id);
      if (known && !known->counts) Note(id, known);
      Set(id, known);
    } else if (ir::HasTrait(op, ir::kMove)) {
      Set(id, Operands(id));
    }
  }

 private:
  std::optional<Known> Get(Id id) const {
    const Node& node = module_[id];
    if (node.has(Node::kConstant) || node.op == Op::OpUndef) return Known{};
    return places_.Get(id) != 0 ? std::optional(known_[places_.Get(id)]) : std::nullopt;
  }

  void Set(Id id, std::optional<Known> known) {
    if (!known) return;
    // An address cannot be baked, and what is read there is no constant.
    const ir::Type& type = module_.type_of(id);
    if (type.kind == ir::Type::Kind::kPointer &&
        type.storage == StorageClass::PhysicalStorageBuffer)
      return;
    places_[id] = static_cast<uint32_t>(known_.size());
    known_.push_back(std::move(*known));
  }

  static std::optional<Known> Join(const std::optional<Known>& a, const std::optional<Known>& b) {
    if (!a || !b) return std::nullopt;
    Known both{.counts = a->counts || b->counts};
    std::set_union(a->needs.begin(), a->needs.end(), b->needs.begin(), b->needs.end(),
                   std::back_inserter(both.needs));
    return both.needs.size() <= kMaxNeeds ? std::optional(both) : std::nullopt;
  }

  std::optional<Known> Operands(Id id) const {
    for (const uint32_t operand : module_.operand_words(id)) {
      if (places_.Get({operand}) == 0 && !module_[Id{operand}].has(Node::kGlobal))
        return std::nullopt;
    }
    std::optional<Known> all = Known{};
    for (const uint32_t operand : module_.operand_words(id)) all = Join(all, Get({operand}));
    return all;
  }

  // Names go down to members and array elements, but not to lanes.
  void Step(Known& known, uint64_t index) const {
    const bool named = module_.type(known.place_type).aggregate();
    known.place_type = named ? PartType(module_, known.place_type, index) : Id{};
    if (known.place_type) known.needs[0].path.push_back(static_cast<uint32_t>(index));
  }

  std::optional<Known> Chain(Id id) const {
    std::optional<Known> known = Get(module_.operand(id, 0));
    for (uint32_t i = 1; known && i < module_[id].id_count; ++i) {
      const Id index = module_.operand(id, i);
      if (const std::optional<uint64_t> value = IndexValue(module_, index)) {
        Step(*known, *value);
      } else {
        known = Join(known, Get(index));
      }
    }
    return known;
  }

  std::optional<Known> Extract(Id id) const {
    std::optional<Known> known = Get(module_.operand(id, 0));
    for (const uint32_t index : module_.literals(id)) {
      if (known) Step(*known, index);
    }
    return known;
  }

  // A header's phi that starts at a known value and moves by a known step.
  std::optional<Known> Counter(Id phi) const {
    const Id next = module_.operand(phi, 1);
    if (module_[phi].id_count != 2 || module_[next].id_count != 2 ||
        !IsArithmetic(module_[next].op) || module_.operand(next, 0) != phi) {
      return std::nullopt;
    }
    return Join(Join(Get(module_.operand(phi, 0)), Get(module_.operand(next, 1))),
                Known{.counts = true});
  }

  void Note(Id id, const std::optional<Known>& known) {
    if (known && !known->needs.empty()) found_.push_back({id, known->needs});
  }

  bool Leaves(const ir::Construct& branch, Id loop) const {
    for (uint32_t i = 0; loop && i < branch.region_count; ++i) {
      const ir::LabelId target = module_.exit(module_.last(branch.region(i))).label;
      if (target == module_.construct(loop).merge) return true;
    }
    return false;
  }

  Id loop_;
  ir::SideTable<uint32_t> places_;  // In `known_`.
  std::vector<Known> known_{1};
  std::vector<Dependence> found_;
};

}  // namespace

bool IsArithmetic(Op op) {
  if (op == Op::OpSelect) return true;
  return grammar::Info(op).known() && rules::Table::Get().Evaluation(op) != 0 &&
         !ir::HasTrait(op, ir::kMove | ir::kWritesLastOperand);
}

std::vector<Dependence> FindDependences(const Module& module, const std::vector<Id>& bakeable) {
  return Analysis(module).Run(bakeable);
}

}  // namespace spvfold::report
