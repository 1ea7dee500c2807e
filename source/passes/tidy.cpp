#include "passes/tidy.h"

#include <algorithm>
#include <set>

#include "analysis/loops.h"
#include "grammar/families.h"
#include "ir/traits.h"
#include "passes/known_paths.h"
#include "passes/selects.h"
#include "simplify/steady_phi.h"

namespace spvfold::passes {
namespace {

using ir::Changed;
using ir::Construct;
using ir::Id;
using ir::Node;
using rules::PassRule;

// A node that has been replaced leaves its region, and the map has its replacement.
class Tidier {
 public:
  Tidier(rules::Builder& builder, ir::Changes since)
      : out_(builder), module_(builder.module()), map_(module_.canonical), since_(since) {}

  void Run(const ir::Function& function) {
    out_.BeginFunction(function.controls);
    for (const Id parameter : function.parameters) map_.Bind(parameter, parameter);
    VisitRegion(function.body, /*is_header=*/false);
  }

  void Finish() {
    module_.debug.Forward(map_);
    // Variables that a further walk has left would be left by the next one too.
    if ((since_ & Changed::kInput) == 0) return;
    for (const Id variable : loaded_.view()) {
      if (!indexed_.contains(variable) &&
          module_.type(module_.type_of(variable).element).leaves != 0)
        Record(Changed::kUnwalked);
    }
  }

 private:
  Id Map(Id id) const { return map_(id); }
  void Record(ir::Changes changes) { module_.changes |= changes; }
  bool Recorded(ir::Changes changes) const { return (module_.changes & changes) != 0; }

  void Replace(Id id, Id value) {
    map_.Bind(id, value);
    if (module_[id].op != Op::OpCopyObject) Record(Changed::kUses);
  }

  // Gives the node its operands' replacements. Says whether the rules should see it again.
  bool Relink(Id id) {
    map_.Bind(id, id);
    gained_constant_ = false;
    uint16_t flags = 0;
    for (uint32_t i = 0; i < module_[id].id_count; ++i) {
      const Id operand = module_.operand(id, i);
      flags |= module_[operand].flags;
      if (Map(operand) == operand) continue;
      module_.set_operand(id, i, Map(operand));
      module_[id].flags |= Node::kChanged;
      gained_constant_ |= module_[Map(operand)].has(Node::kConstant);
    }
    return ((flags | module_[id].flags) & Node::kChanged) != 0;
  }

  void VisitRegion(ir::RegionId region, bool is_header, Id condition = {}, bool truth = false) {
    const uint32_t start = out_.position();
    const rules::Builder::Point top = out_.Mark();
    if (condition && !quick_) out_.Assume(condition, truth);
    if (!is_header) VisitPhis(module_[region].entry);
    Visit(module_[region].nodes);
    module_[region].nodes = out_.Seal(start);
    out_.Forget(top);
  }

  void Visit(ir::Range nodes) {
    for (uint32_t i = 0; i < nodes.size; ++i) {
      const Id id = module_.at(nodes, i);
      const bool deferred = module_[id].has(Node::kDeferred);
      module_[id].flags &= ~Node::kDeferred;
      const bool changed = Relink(id) || deferred;
      const Op op = module_[id].op;
      if (ir::IsConstruct(op)) {
        VisitConstruct(id);
        continue;
      }
      if (quick_ && !gained_constant_ && !deferred && op != Op::OpCopyObject) {
        out_.Append(id);
        continue;
      }
      const bool gained_constant = gained_constant_;
      if (op == Op::OpLoad || ir::IsAccessChain(op)) NoteAccess(id);
      // Only the walk knows whether memory changed between two loads or image reads.
      const bool computes = ir::HasTrait(op, ir::kReusable) && !ir::HasTrait(op, ir::kReadsImage);
      // Rules look several instructions back, but not through a load.
      if (changed && computes) module_[id].flags |= Node::kChanged;
      const Id value = changed && computes ? out_.Add(id) : out_.Keep(id);
      if (gained_constant && value == id) NoteConstant(id);
      if (value == id) continue;
      if (op != Op::OpCopyObject && !module_[value].has(Node::kGlobal))
        module_[value].flags |= Node::kChanged;
      Replace(id, value);
    }
  }

  // The instruction stays, with a constant where it had none.
  void NoteConstant(Id id) {
    const Op op = module_[id].op;
    if (grammar::kComparisons.Has(op)) {
      compared_constant_ = true;
    } else if (ir::IsAccessChain(op) || op == Op::OpPtrAccessChain || op == Op::OpFunctionCall ||
               ir::HasTrait(op, ir::kReadsImage | ir::kWritesLastOperand)) {
      Record(Changed::kFlow);
    } else if (op == Op::OpStore) {
      if (module_[PointerRoot(module_, module_.operand(id, 0))].has(Node::kLocalMemory))
        Record(Changed::kFlow);
    } else if (module_.type_of(id).is(eval::Kind::kFloat)) {
      Record(Changed::kArithmetic);
    }
  }

  void NoteAccess(Id id) {
    const Id variable = PointerRoot(module_, module_.operand(id, 0));
    if (!module_[variable].has(Node::kLocalMemory) || module_[variable].has(Node::kReadOnly))
      return;
    if (module_[id].op == Op::OpLoad) return loaded_.push_back(variable);
    for (const uint32_t index : module_.operand_words(id).subspan(1)) {
      if (!module_[Id{index}].has(Node::kConstant)) indexed_.insert(variable);
    }
  }

  // Removes the phis for which `replacement` gives a value.
  template <typename Replacement>
  void FilterPhis(ir::LabelId label, Replacement replacement) {
    out_.Filter(module_[label].phis, [&](Id phi) {
      const Id value = replacement(phi);
      if (value) Replace(phi, out_.KeepNonUniform(phi, value));
      return !value;
    });
  }

  // Every edge of the label has been visited.
  void VisitPhis(ir::LabelId label) {
    FilterPhis(label, [&](Id phi) {
      if (!Relink(phi)) return Id{};
      const std::span<const uint32_t> values = module_.operand_words(phi);
      const bool same = std::ranges::all_of(values, [&](uint32_t v) { return v == values[0]; });
      return same ? module_.operand(phi, 0) : Id{};
    });
  }

  void RemoveSteadyPhis(ir::LabelId header) {
    if (!out_.Enabled(PassRule::kSteadyPhi) || module_[header].phis.size == 0) return;
    // What has not been visited yet is in the loop.
    const auto inside = [&](Id value) { return !map_.IsBound(value); };
    FilterPhis(header, [&](Id phi) {
      if (!simplify::IsSteadyPhi(out_, map_, inside, phi)) return Id{};
      out_.Note(PassRule::kSteadyPhi, phi);
      return Map(module_.operand(phi, 0));
    });
    for (const Id phi : module_.ids(module_[header].phis)) map_.Bind(phi, phi);
  }

  // Says whether the construct has gone.
  bool TakeKnownPath(Id id) {
    const std::optional<KnownPath> path =
        Recorded(Changed::kFlow) ? std::nullopt : FindKnownPath(out_, map_, id);
    if (!path) return false;
    Record(path->exit.label ? Changed::kUses : Changed::kFlow);
    if (!path->exit.label) return false;
    const Construct construct = module_.construct(id);
    const auto bind = [&](ir::LabelId label, uint32_t edge) {
      FilterPhis(label, [&](Id phi) { return Map(module_.operand(phi, edge)); });
    };
    out_.Note(module_[id].op == Op::Loop ? PassRule::kUnroll : PassRule::kKnownBranch, id);
    if (module_[id].op == Op::Loop) bind(module_[construct.region(0)].entry, 0);
    Visit(path->nodes);
    bind(construct.merge, path->exit.edge);
    return true;
  }

  void VisitConstruct(Id id) {
    if (TakeKnownPath(id)) return;
    const Construct construct = module_.construct(id);
    if (module_[id].op == Op::If && !quick_ && out_.Enabled(PassRule::kIfToSelect) &&
        CanSelect(out_, id)) {
      return Select(id);
    }
    const bool loop = module_[id].op == Op::Loop;
    const ir::LabelId header = loop ? module_[construct.region(0)].entry : ir::LabelId{};
    if (loop && !quick_) {
      RemoveSteadyPhis(header);
      BoundCounter(id);
    }
    const bool compared_before = std::exchange(compared_constant_, false);
    const Id condition = module_[id].op == Op::If ? module_.operand(id, 0) : Id{};
    for (uint32_t i = 0; i < construct.region_count; ++i)
      VisitRegion(construct.region(i), loop && i == 0, condition, i == 0);
    for (const Id phi : module_.ids(module_[header].phis)) {
      Relink(phi);
      compared_constant_ |= gained_constant_;
    }
    if (loop && compared_constant_ && !quick_ && !Recorded(Changed::kFlow) &&
        MayPayToUnroll(module_, id))
      Record(Changed::kFlow);
    compared_constant_ = compared_before || (compared_constant_ && !loop);
    out_.Append(id);
    VisitPhis(construct.merge);
    if (!quick_) AssumeOtherArm(id);
  }

  // The walk could not see the back edge, so the rules have not known the counter's range.
  void BoundCounter(Id loop) {
    const std::optional<analysis::Counter> counter = analysis::FindCounter(module_, loop);
    if (counter && out_.ranges().BoundCounter(counter->phi, counter->step, counter->test))
      module_[counter->phi].flags |= Node::kChanged;
  }

  // After an If of which one arm never goes on.
  void AssumeOtherArm(Id id) {
    const Construct construct = module_.construct(id);
    if (module_[id].op != Op::If || module_[construct.merge].edges != 1) return;
    const bool first = module_.exit(module_.last(construct.region(0))).label == construct.merge;
    out_.Assume(module_.operand(id, 0), first);
  }

  void Select(Id id) {
    const Construct construct = module_.construct(id);
    out_.Note(PassRule::kIfToSelect, id);
    uint32_t edges[2];
    for (uint32_t arm = 0; arm < 2; ++arm) {
      const ir::Range nodes = module_[construct.region(arm)].nodes;
      Visit({nodes.begin, nodes.size - 1});
      edges[arm] = module_.exit(module_.last(construct.region(arm))).edge;
    }
    const ir::Range phis = module_[construct.merge].phis;
    for (uint32_t i = 0; i < phis.size; ++i) {
      const Id phi = module_.at(phis, i);
      out_.Replacing(phi);
      out_.StandingAt(id);
      const Id condition = module_.operand(id, 0);
      const Id value = out_.Select(condition, Map(module_.operand(phi, edges[0])),
                                   Map(module_.operand(phi, edges[1])));
      // A select that no rule has changed has the same operands as the If, so nothing has died.
      const bool plain = module_[value].op == Op::OpSelect &&
                         module_.operand(value, 0) == condition &&
                         module_.operand(value, 1) == Map(module_.operand(phi, edges[0])) &&
                         module_.operand(value, 2) == Map(module_.operand(phi, edges[1]));
      const Id result = out_.KeepNonUniform(phi, value);
      if (plain) {
        map_.Bind(phi, result);
      } else {
        Replace(phi, result);
      }
    }
  }

  rules::Builder& out_;
  ir::Module& module_;
  ir::Substitution map_;
  std::set<Id> indexed_;  // Local variables that have a run-time index.
  Arena<Id> loaded_;      // Local variables, with repeats.
  const ir::Changes since_;
  // It only follows up what has changed.
  const bool quick_ =
      out_.settings().quick && (since_ & (Changed::kPosition | Changed::kTwins)) == 0;
  bool gained_constant_ = false;    // The node that was last relinked.
  bool compared_constant_ = false;  // Some comparison has, since the construct began.
};

}  // namespace

void Tidy(rules::Builder& builder, ir::Changes since) {
  Tidier tidier(builder, since);
  for (const ir::Function& function : builder.module().functions) {
    if (!function.live || !function.body) continue;
    if (function.structured) {
      tidier.Run(function);
    } else if ((since & Changed::kPermissions) != 0) {
      builder.module().changes |= Changed::kUnwalked;
    }
  }
  tidier.Finish();
}

}  // namespace spvfold::passes
