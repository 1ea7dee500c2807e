#include "simplify/steady_phi.h"

#include <algorithm>
#include <array>

#include "ir/constants.h"
#include "support/limits.h"

namespace spvfold::simplify {
namespace {

using ir::Id;

class SteadyTest {
 public:
  SteadyTest(rules::Builder& builder, const ir::Substitution& map,
             const std::function<bool(Id)>& inside, Id initial)
      : builder_(builder),
        module_(builder.module()),
        map_(map),
        inside_(inside),
        initial_(initial) {}

  // By induction: assumes that each phi has its first value, and checks its back edge.
  bool Holds(Id id) {
    if (IsOutside(id)) return map_(id) == initial_ || module_[id].op == Op::OpUndef;
    if (std::find(assumed_.begin(), assumed_.begin() + count_, id) != assumed_.begin() + count_)
      return true;
    if (module_[id].op != Op::OpPhi) {
      if (!module_[initial_].has(ir::Node::kConstant)) return false;
      eval::Value expected;
      eval::Value found;
      return ReadConstant(module_, initial_, expected) && Evaluate(id, found) &&
             found.shape == expected.shape &&
             std::equal(found.lanes.begin(), found.lanes.begin() + found.shape.lanes(),
                        expected.lanes.begin());
    }
    if (count_ == assumed_.size()) return false;
    assumed_[count_++] = id;
    for (uint32_t i = 0; i < module_[id].id_count; ++i) {
      if (!Holds(module_.operand(id, i))) return false;
    }
    return true;
  }

 private:
  bool IsOutside(Id id) const { return module_[id].has(ir::Node::kGlobal) || !inside_(id); }

  bool Evaluate(Id id, eval::Value& result) {
    if (IsOutside(id)) return ReadConstant(module_, map_(id), result);
    if (module_[id].op == Op::OpPhi) return Holds(id) && ReadConstant(module_, initial_, result);
    std::array<eval::Value, 3> operands;
    const uint32_t count = module_[id].id_count;
    if (fuel_-- <= 0 || count > operands.size() || !module_.type_of(id).numeric) return false;
    for (uint32_t i = 0; i < count; ++i) {
      if (!Evaluate(module_.operand(id, i), operands[i])) return false;
    }
    result.shape = module_.type_of(id).shape;
    return builder_.Evaluate(id, std::span(operands).first(count), std::span(&result, 1));
  }

  rules::Builder& builder_;
  const ir::Module& module_;
  const ir::Substitution& map_;
  const std::function<bool(Id)>& inside_;
  Id initial_;
  std::array<Id, 16> assumed_;
  size_t count_ = 0;
  int fuel_ = kMaxSteadyPhiSteps;
};

}  // namespace

bool IsSteadyPhi(rules::Builder& builder, const ir::Substitution& map,
                 const std::function<bool(Id)>& inside, Id phi) {
  return SteadyTest(builder, map, inside, map(builder.module().operand(phi, 0))).Holds(phi);
}

}  // namespace spvfold::simplify
