#include "passes/known_paths.h"

#include <algorithm>
#include <set>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::passes {
namespace {

using ir::Id;

// Counts the exits that leave a region.
class ExitCounter : public ir::Visitor<ExitCounter> {
 public:
  static int64_t Count(const ir::Module& module, ir::RegionId region) {
    ExitCounter counter(module);
    counter.VisitRegion(region);

    return counter.count_;
  }

  void VisitPhi(Id) {}
  void VisitNode(Id id) { count_ += module_[id].op == Op::Exit ? 1 : 0; }
  void VisitConstruct(Id id) {
    count_ -= OwnExits(module_, id);
    VisitRegionsOf(id);
  }

  // The exits that lead to a construct's own labels.
  static int64_t OwnExits(const ir::Module& module, Id id) {
    const ir::Construct construct = module.construct(id);
    int64_t count = module[construct.merge].edges;
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      const ir::LabelId entry = module[construct.region(i)].entry;
      if (entry) count += module[entry].edges - (module.IsEntered(id, i) ? 1 : 0);
    }
    return count;
  }

 private:
  explicit ExitCounter(const ir::Module& module) : Visitor(module) {}

  int64_t count_ = 0;
};

// Whether no exit under it leads anywhere but to the merge at its end.
bool StaysInside(const ir::Module& module, ir::RegionId region, ir::LabelId merge) {
  return ExitCounter::Count(module, region) ==
         (module.exit(module.last(region)).label == merge ? 1 : 0);
}

KnownPath ThroughRegion(const ir::Module& module, Id id, uint32_t taken) {
  const ir::Construct construct = module.construct(id);
  const ir::Range nodes = module[construct.region(taken)].nodes;
  const ir::Exit exit = module.exit(module.last(construct.region(taken)));
  if (exit.label != construct.merge || module[construct.region(taken)].entry) return {};
  for (uint32_t i = 0; i < construct.region_count; ++i) {
    // From any depth, a case may break.
    if ((i != taken || module[id].op == Op::Switch) &&
        !StaysInside(module, construct.region(i), construct.merge))
      return {};
  }
  return {{nodes.begin, nodes.size - 1}, exit};
}

// The condition of a loop's first test, if it compares first values and constants.
std::optional<bool> FirstTruth(rules::Builder& builder, const ir::Substitution& map,
                               ir::LabelId header, Id condition) {
  const ir::Module& module = builder.module();
  if (const std::optional<bool> truth = builder.Truth(map(condition))) return truth;
  if (module[condition].id_count != 2 || module[condition].op < Op::OpIEqual ||
      module[condition].op > Op::OpFUnordGreaterThanEqual)
    return std::nullopt;
  std::array<eval::Value, 2> operands;
  for (uint32_t i = 0; i < 2; ++i) {
    Id operand = module.operand(condition, i);
    if (std::ranges::count(module.ids(module[header].phis), operand) != 0)
      operand = module.operand(operand, 0);
    if (!ReadConstant(module, map(operand), operands[i])) return std::nullopt;
  }
  eval::Value result{module.type_of(condition).shape, {}};
  return builder.Evaluate(condition, operands, {&result, 1}) ? std::optional(result.lanes[0] != 0)
                                                             : std::nullopt;
}

std::optional<KnownPath> PastLoop(rules::Builder& builder, const ir::Substitution& map, Id id) {
  const ir::Module& module = builder.module();
  const ir::Construct loop = module.construct(id);
  const ir::Region body = module[loop.region(0)];
  const std::span<const Id> nodes = module.ids(body.nodes);
  const auto test = std::ranges::find_if(
      nodes, [&](Id node) { return !ir::HasTrait(module[node].op, ir::kReusable); });
  if (test == nodes.end() || module[*test].op != Op::If) return std::nullopt;
  const std::optional<bool> truth = FirstTruth(builder, map, body.entry, module.operand(*test, 0));
  const ir::Exit exit =
      truth ? module.lone_exit(module.construct(*test).region(*truth ? 0 : 1)) : ir::Exit{};
  if (exit.label != loop.merge) return std::nullopt;

  const int64_t exits =
      ExitCounter::Count(module, loop.region(0)) + ExitCounter::Count(module, loop.region(1));
  if (exits != ExitCounter::OwnExits(module, id)) return KnownPath{};
  return KnownPath{{body.nodes.begin, static_cast<uint32_t>(test - nodes.begin())}, exit};
}

}  // namespace

std::optional<KnownPath> FindKnownPath(rules::Builder& builder, const ir::Substitution& map,
                                       Id id) {
  const ir::Module& module = builder.module();
  const Id subject = module.operand(id, 0);
  if (module[id].op == Op::Loop)
    return builder.Enabled(rules::PassRule::kUnroll) ? PastLoop(builder, map, id) : std::nullopt;
  if (!module[subject].has(ir::Node::kConstant) || !builder.Enabled(rules::PassRule::kKnownBranch))
    return std::nullopt;
  return ThroughRegion(module, id,
                       module[id].op == Op::If ? 1 - ScalarBits(module, subject)
                                               : module.CaseFor(id, ScalarBits(module, subject)));
}

bool MayPayToUnroll(const ir::Module& module, Id loop) {
  const uint32_t control = module.literal(loop, ir::Construct::kLiterals);
  if ((control & (LoopControl::kUnroll | LoopControl::kDontUnroll)) != 0)
    return (control & LoopControl::kUnroll) != 0;

  // What would be constant in each copy, and how much would not.
  std::set<Id> known;
  uint32_t varying = 0;
  bool indexes_local = false;
  const auto is_known = [&](uint32_t id) {
    return module[Id{id}].has(ir::Node::kConstant) || known.contains({id});
  };
  const ir::Region body = module[module.construct(loop).region(0)];
  for (const Id phi : module.ids(module[body.entry].phis)) {
    if (is_known(module.operand(phi, 0).index)) known.insert(phi);
  }
  ForEachNode(module, module.construct(loop).region(0), [&](Id id) {
    const Op op = module[id].op;
    indexes_local |=
        ir::IsAccessChain(op) && module[PointerRoot(module, id)].has(ir::Node::kLocalMemory);
    if (varying > kMaxVaryingInLoop || op == Op::OpPhi) return;
    if (std::ranges::all_of(module.operand_words(id), is_known)) {
      known.insert(id);
    } else {
      ++varying;
    }
  });
  return indexes_local || varying <= kMaxVaryingInLoop;
}

}  // namespace spvfold::passes
