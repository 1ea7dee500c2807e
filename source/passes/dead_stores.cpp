// Goes backwards through a function, knowing the places that will be overwritten unread.
//
// A place names the nodes that compute its indices. Those have the same values at both stores,
// because no such place is known along a loop's back edge.

#include "passes/dead_stores.h"

#include <algorithm>
#include <map>
#include <vector>

#include "analysis/memory.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::passes {
namespace {

using analysis::Effect;
using analysis::Location;
using analysis::Space;
using ir::Id;

bool Discards(Op op) { return op == Op::OpKill || op == Op::OpTerminateInvocation; }

// The places whose present contents nothing will see.
class Unseen {
 public:
  static Unseen AllOutputs() {
    Unseen unseen;
    unseen.all_outputs_ = true;
    return unseen;
  }

  bool Covers(const Location& location) const {
    return (all_outputs_ && location.space == Space::kOutput) ||
           std::ranges::any_of(places_, [&](const Location& p) { return p.Covers(location); });
  }

  // The last part of a composite to be added brings in the whole.
  void Add(const ir::Module& module, Location location) {
    for (; location.depth > location.descriptors; --location.depth) {
      const uint32_t last = location.depth - 1U;
      const uint32_t count = module.type(location.Type(module, last)).count;
      if (location.path[last] >= count || count > places_.size() + 1) break;
      Location sibling = location;
      uint32_t& i = sibling.path[last];
      for (i = 0; i < count && (i == location.path[last] || Covers(sibling));) ++i;
      if (i != count) break;
    }
    std::erase_if(places_, [&](const Location& place) { return location.Covers(place); });
    if (places_.size() == kMaxRecentAccesses) places_.erase(places_.begin());
    places_.push_back(location);
  }

  void RemoveRead(const Effect& effect) {
    std::erase_if(places_, [&](const Location& place) { return effect.MayRead(place); });
    all_outputs_ &= !effect.MayRead({.space = Space::kOutput});
  }

  void Intersect(const Unseen& other) {
    std::vector<Location> both;
    for (const Location& place : places_) {
      if (other.Covers(place)) both.push_back(place);
    }
    const size_t own = both.size();
    for (const Location& place : other.places_) {
      const auto covers = [&](const Location& kept) { return kept.Covers(place); };
      if (both.size() < kMaxRecentAccesses && Covers(place) &&
          std::none_of(both.begin(), both.begin() + own, covers)) {
        both.push_back(place);
      }
    }
    places_ = std::move(both);
    all_outputs_ &= other.all_outputs_;
  }

  Unseen FixedOutputs(const ir::Module& module) const {
    Unseen outputs = *this;
    std::erase_if(outputs.places_, [&](const Location& place) {
      return place.space != Space::kOutput || !place.IsFixed(module);
    });
    return outputs;
  }

  bool empty() const { return places_.empty() && !all_outputs_; }

 private:
  std::vector<Location> places_;
  bool all_outputs_ = false;
};

// Finds the loops in which something may see an output. A return does.
struct OutputReaders : ir::Visitor<OutputReaders> {
  explicit OutputReaders(const ir::Module& module) : Visitor(module) {}

  void VisitNode(Id id) {
    const Op op = module_[id].op;
    if (op != Op::Exit && !Discards(op) &&
        analysis::EffectOf(module_, id).MayRead({.space = Space::kOutput})) {
      ++count;
    }
  }
  void VisitConstruct(Id id) {
    const uint32_t before = count;
    VisitRegionsOf(id);
    if (module_[id].op == Op::Loop) in_loop[id] = count != before;
  }

  std::map<Id, bool> in_loop;
  uint32_t count = 0;
};

class Remover {
 public:
  explicit Remover(rules::Builder& builder)
      : out_(builder), module_(builder.module()), readers_(module_) {}

  // Gives what is unseen at its start.
  Unseen VisitRegion(ir::RegionId region) {
    Unseen unseen;
    const ir::Range nodes = module_[region].nodes;
    std::vector<Id> dead;
    for (uint32_t i = nodes.size; i-- > 0;) {
      const Id id = module_.at(nodes, i);
      const Op op = module_[id].op;
      if (op == Op::Exit) {
        unseen = labels_[module_.exit(id).label];
      } else if (ir::IsConstruct(op)) {
        unseen = VisitConstruct(id, std::move(unseen));
      } else if (Discards(op)) {
        unseen = Unseen::AllOutputs();
      } else if ((op == Op::OpStore || !unseen.empty()) && IsDead(id, unseen)) {
        out_.Note(rules::PassRule::kOverwrittenStore, id);
        dead.push_back(id);
      }
    }
    if (dead.empty()) return unseen;
    module_.changes |= ir::Changed::kUses;
    out_.Filter(module_[region].nodes, [&](Id id) {
      if (dead.empty() || id != dead.back()) return true;
      dead.pop_back();
      return false;
    });
    return unseen;
  }

 private:
  // Takes `unseen` from after the instruction to before it.
  bool IsDead(Id id, Unseen& unseen) const {
    const Effect effect = analysis::EffectOf(module_, id);
    if (effect.kind == Effect::Kind::kWrite) {
      if (unseen.Covers(effect.location)) return true;
      unseen.Add(module_, effect.location);
    } else if (effect.kind != Effect::Kind::kNone) {
      unseen.RemoveRead(effect);
    }
    return false;
  }

  bool ReadsOutputs(Id loop) {
    if (!readers_.in_loop.contains(loop)) readers_.VisitConstruct(loop);
    return readers_.in_loop[loop];
  }

  // A region exits only to the entries of later ones, and to its loop's header.
  Unseen VisitConstruct(Id id, Unseen after) {
    const ir::Construct construct = module_.construct(id);
    const bool loop = module_[id].op == Op::Loop;
    if (loop) {
      // However often the loop repeats, it is left through its merge.
      Unseen outputs = after.FixedOutputs(module_);
      if (!outputs.empty() && !ReadsOutputs(id))
        labels_[module_[construct.region(0)].entry] = std::move(outputs);
    }
    labels_[construct.merge] = std::move(after);
    Unseen before;
    for (uint32_t i = construct.region_count; i-- > 0;) {
      Unseen start = VisitRegion(construct.region(i));
      if (const ir::LabelId entry = module_[construct.region(i)].entry) labels_[entry] = start;
      if (loop || i + 1 == construct.region_count) {
        before = std::move(start);
      } else {
        before.Intersect(start);
      }
    }
    labels_.erase(construct.merge);
    for (uint32_t i = 0; i < construct.region_count; ++i)
      labels_.erase(module_[construct.region(i)].entry);
    return before;
  }

  rules::Builder& out_;
  ir::Module& module_;
  OutputReaders readers_;
  std::map<ir::LabelId, Unseen> labels_;  // Those of the constructs that are open.
};

}  // namespace

void RemoveDeadStores(rules::Builder& builder) {
  if (!builder.Enabled(rules::PassRule::kOverwrittenStore)) return;
  Remover remover(builder);
  for (const ir::Function& function : builder.module().functions) {
    if (function.live && function.structured) remover.VisitRegion(function.body);
  }
}

}  // namespace spvfold::passes
