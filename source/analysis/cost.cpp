#include "analysis/cost.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "analysis/calls.h"
#include "analysis/loops.h"
#include "grammar/families.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using ir::Id;
using ir::Module;

constexpr Work kOne{1, 0};
constexpr Work kSlow{1, 1};
constexpr Work kFused{1, 0, 1};

// Of one lane of a lane-wise instruction.
Work LaneWork(Op op) {
  switch (op) {
    case OpFNegate:
    case GlslFAbs:
    case OpLogicalNot:
    case OpLogicalAnd:
    case OpLogicalOr:
    case OpLogicalEqual:
    case OpLogicalNotEqual:
    case OpAny:
    case OpAll:
      return {};  // Booleans are masks, one for a whole wave.
    case OpSelect:
      return kOne;
    case GlslSqrt:
    case GlslInverseSqrt:
    case GlslExp2:
    case GlslLog2:
    case OpIMul:
      return kSlow;
    case OpFDiv:
    case GlslExp:
    case GlslLog:
    case GlslSin:
    case GlslCos:
      return {2, 1};
    case GlslPow:
      return {3, 2};
    case OpFMod:
    case OpFRem:
      return {4, 1};
    case GlslTan:
      return {5, 3};
    case GlslSinh:
    case GlslCosh:
      return {5, 2};
    case GlslTanh:
    case GlslAsinh:
    case GlslAcosh:
    case GlslAtanh:
      return {8, 3};
    case GlslAsin:
    case GlslAcos:
      return {12, 1};
    case GlslAtan:
      return {14, 1};
    case GlslAtan2:
      return {26, 2};
    case OpUDiv:
    case OpUMod:
      return {16, 4};
    case OpSDiv:
    case OpSRem:
    case OpSMod:
      return {22, 4};
    case GlslSmoothStep:
      return {7, 1, 1};
    case GlslFma:
    case OpFmaKHR:
      return kFused;
    case GlslFMix:
      return kOne + kFused;
    case GlslStep:
    case GlslFSign:
    case GlslSAbs:
    case OpFwidth:
      return {2, 0};
    default:
      break;
  }
  const bool arithmetic = ir::HasTrait(op, ir::kReusable | ir::kWritesLastOperand) &&
                          !ir::HasTrait(op, ir::kMove | ir::kReadsImage);
  return arithmetic ? kOne : Work{};
}

bool IsSplat(const Module& module, Id id, double number) {
  const eval::Shape shape = module.type_of(id).shape;
  return shape.kind == eval::Kind::kFloat &&
         SplatBits(module, id) == eval::FromDouble(number, shape.width);
}

bool IsProduct(Op op) { return op == OpFMul || op == OpVectorTimesScalar; }

bool IsFlat(const Module& module, Id branch) {
  constexpr int kMostFlatWork = 4;
  const ir::Construct construct = module.construct(branch);
  int work = 0;
  for (uint32_t arm = 0; arm < construct.region_count; ++arm) {
    for (const Id id : module.ids(module[construct.region(arm)].nodes)) {
      const Op op = module[id].op;
      const bool plain =
          op == Exit ? module.exit(id).label == construct.merge
                     : ir::HasTrait(op, ir::kReusable) && !ir::HasTrait(op, ir::kReadsImage);
      work += plain ? WorkOf(module, id).instructions : kMostFlatWork + 1;
    }
  }
  return work <= kMostFlatWork;
}

int SelectsOf(const Module& module, Id phi) {
  const bool one_lane = std::ranges::any_of(module.operand_words(phi), [&](uint32_t word) {
    return module[Id{word}].op == OpCompositeInsert;
  });
  const ir::Type& type = module.type_of(phi);
  return !type.numeric || type.is(eval::Kind::kBool) ? 0 : one_lane ? 1 : type.shape.lanes();
}

}  // namespace

Work WorkOf(Op op, eval::Shape result, eval::Shape first) {
  constexpr Work kInverse[] = {{}, {}, {7, 1, 1}, {31, 1, 11}, {99, 1, 41}};
  constexpr Work kDeterminant[] = {{}, {}, {2, 0, 1}, {9, 0, 5}, {28, 0, 17}};
  const int rows = first.rows;
  const auto dot = [](int terms) { return kOne + kFused * (terms - 1); };
  switch (op) {
    case OpDot:
    case OpVectorTimesMatrix:
      return dot(rows) * result.lanes();
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
      return dot(first.columns) * result.lanes();
    case GlslCross:
      return dot(2) * 3;
    case GlslLength:
      return rows == 1 ? Work{} : dot(rows) + kSlow;
    case GlslDistance:
      return rows == 1 ? kOne : kOne * rows + dot(rows) + kSlow;
    case GlslNormalize:
    case GlslFaceForward:
      return dot(rows) + (op == GlslNormalize ? kSlow : kOne) + kOne * rows;
    case GlslReflect:
      return dot(rows) + kOne + kFused * rows;
    case GlslRefract:
      return dot(rows) + dot(2) * rows + kOne * (rows + 2) + kFused * 3 + kSlow;
    case GlslMatrixInverse:
      return rows <= 4 ? kInverse[rows] : Work{};
    case GlslDeterminant:
      return rows <= 4 ? kDeterminant[rows] : Work{};
    default:
      return LaneWork(op) * result.lanes();
  }
}

Work WorkOf(const Module& module, Id id) {
  const Op op = module[id].op;
  const ir::Type& type = module.type_of(id);
  if (!type.numeric || op == OpLoad || grammar::kLaneMoves.Has(op)) return {};
  const int lanes = type.shape.lanes();
  const Id second = module.operand(id, 1);
  if (module[second].has(ir::Node::kConstant)) {
    const bool power_of_two = std::has_single_bit(SplatBits(module, second).value_or(0));
    switch (op) {
      case OpFDiv:
        return kOne * lanes;
      case OpFMod:
      case OpFRem:
        return kOne * (3 * lanes);
      case OpIMul:
        return (power_of_two ? kOne : kSlow) * lanes;
      case OpUDiv:
      case OpUMod:
        return (power_of_two ? kOne : Work{3, 1}) * lanes;
      case OpSDiv:
      case OpSRem:
      case OpSMod:
        return Work{4, power_of_two ? 0 : 1} * lanes;
      case GlslFClamp:
      case GlslNClamp:
        if (IsSplat(module, second, 0) && IsSplat(module, module.operand(id, 2), 1)) return {};
        break;
      case GlslSmoothStep:
        if (module[module.operand(id, 0)].has(ir::Node::kConstant)) return kOne * (4 * lanes);
        break;
      default:
        break;
    }
  }
  return WorkOf(op, type.shape, module.type_of(module.operand(id, 0)).shape);
}

FusedWork::FusedWork(const Module& module, const ir::Function& function) : module_(module) {
  std::vector<Id> sums;
  ForEachNode(module, function.body, [&](Id id) {
    const ir::Node& node = module[id];
    if (node.op == OpUDiv || node.op == OpSDiv)
      quotients_.emplace(module.operand(id, 0), module.operand(id, 1));
    if ((node.op == OpFAdd || node.op == OpFSub) &&
        !node.attributes.has(ir::Attributes::kNoContraction)) {
      return sums.push_back(id);
    }
    if (node.op == OpLoad || node.op == OpAccessChain) return;
    for (const uint32_t operand : module.operand_words(id)) {
      if (IsProduct(module[Id{operand}].op)) uses_[operand].other = true;
    }
  });
  for (const Id sum : sums) {
    bool taken = false;
    for (const uint32_t word : module.operand_words(sum)) {
      const Id operand{word};
      if (!IsProduct(module[operand].op)) continue;
      Uses& uses = uses_[word];
      uses.other |= taken || module[operand].attributes.has(ir::Attributes::kNoContraction);
      uses.fused = !uses.other;
      taken |= uses.fused;
    }
  }
}

Work FusedWork::Of(Id id) const {
  const Op op = module_[id].op;
  if ((op == OpUMod || op == OpSRem) &&
      quotients_.contains({module_.operand(id, 0), module_.operand(id, 1)}))
    return (WorkOf(OpIMul, {}, {}) + kOne) * module_.type_of(id).shape.lanes();
  return IsProduct(op) && IsFused(id) ? Work{} : WorkOf(module_, id);
}

void ForEachRun(const Module& module, const TurnsOf& turns,
                const std::function<void(Id, double, int)>& visit) {
  struct Runs : ir::Visitor<Runs> {
    Runs(const Module& of, const ir::Function& function, const TurnsOf& turns_of,
         const std::function<void(Id, double, int)>& each)
        : Visitor(of), work(of, function), turns(turns_of), visit(each) {}

    void VisitNode(Id id) {
      const bool is_call = module_[id].op == OpFunctionCall;
      const auto callee = is_call ? module_.FunctionIndex(module_.operand(id, 0)) : std::nullopt;
      if (callee) calls[*callee] += times;
      visit(id, times, callee ? 0 : work.Of(id).instructions);
    }
    void VisitConstruct(Id id) {
      const double outer = times;
      if (module_[id].op == Loop) {
        times *= turns ? turns(id) : static_cast<double>(TripCount(module_, id).value_or(1));
        times = std::min(times, kMostRuns);
      }
      VisitRegionsOf(id);
      times = outer;
      if (module_[id].op != If || !IsFlat(module_, id)) return;
      for (const Id phi : module_.ids(module_[module_.construct(id).merge].phis))
        visit(phi, times, SelectsOf(module_, phi));
    }

    FusedWork work;
    const TurnsOf& turns;
    const std::function<void(Id, double, int)>& visit;
    std::span<double> calls;
    double times = 1;
  };
  const CallGraph graph(module);
  std::vector<double> calls(module.functions.size());
  for (auto i = graph.order.rbegin(); i != graph.order.rend(); ++i) {
    Runs runs(module, module.functions[*i], turns, visit);
    runs.calls = calls;
    runs.times = std::min(calls[*i] + (graph.functions[*i].root ? 1 : 0), kMostRuns);
    runs.VisitRegion(module.functions[*i].body);
  }
}

uint64_t EstimateRun(const Module& module, const TurnsOf& turns) {
  double total = 0;
  ForEachRun(module, turns, [&](Id, double times, int work) { total += times * work; });
  return static_cast<uint64_t>(std::min(total + 0.5, kMostRuns));
}

}  // namespace spvfold::analysis
