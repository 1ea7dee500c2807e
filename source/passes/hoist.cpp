#include "passes/hoist.h"

#include <vector>

#include "analysis/liveness.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::passes {
namespace {

using ir::Id;

class Hoister : public ir::Visitor<Hoister> {
 public:
  explicit Hoister(rules::Builder& builder)
      : Visitor(builder.module()),
        builder_(builder),
        place_of_(module_.size()),
        homes_(module_.size()) {}

  void Run(const ir::Function& function) {
    places_.assign(1, {.open = true});
    moves_.clear();
    function_ = &function;
    liveness_.reset();
    // Puts the values of the previous function out of reach.
    time_ += kMaxHoistDistance;
    VisitRegion(function.body);
    for (const auto& [before, value] : moves_) {
      if (homes_[value].before == before) builder_.MoveBefore(before, value);
    }
    builder_.Commit(function);
  }

  void VisitRegion(ir::RegionId region) {
    const uint32_t parent = std::exchange(place_, static_cast<uint32_t>(places_.size()));
    places_.push_back({parent, construct_, true});
    Visitor::VisitRegion(region);
    places_[place_].open = false;
    place_ = parent;
  }

  void VisitPhi(Id phi) { place_of_[phi] = place_; }

  void VisitConstruct(Id id) {
    ++time_;
    const Id outer = std::exchange(construct_, id);
    VisitRegionsOf(id);
    construct_ = outer;
  }

  void VisitNode(Id id) {
    place_of_[id] = place_;
    ++time_;
    if (places_.size() <= 2) return;
    // Whether a load is harmless depends on its pointer.
    if (module_[id].op == Op::OpLoad) SkipCopy(id, 0);
    if (builder_.MaySpeculate(id) && !module_[id].attributes.has(ir::Attributes::kFeedsInvariant))
      Share(id);
  }

 private:
  // A region. Globals, variables and parameters are in place 0.
  struct Place {
    uint32_t parent = 0;
    Id construct;
    bool open = false;
  };
  struct Home {
    uint32_t time;  // Of its latest repeat.
    Id before;      // The construct that it is to move in front of.
  };

  bool IsOpen(Id value) const {
    const uint32_t place = place_of_.Get(value);
    return place < places_.size() && places_[place].open;
  }

  void SkipCopy(Id id, uint32_t i) {
    const Id operand = module_.operand(id, i);
    if (module_[operand].op != Op::OpCopyObject || module_[operand].attributes.bits != 0) return;
    builder_.SetOperand(id, i, module_.operand(operand, 0));
  }

  // For the value to live on until its repeat.
  bool HasRoom(Id value, Id repeat) {
    if (!liveness_) liveness_.emplace(module_, *function_);
    return liveness_->Extend(value, value, repeat);
  }

  void Share(Id id) {
    // Each operand must come from a region around this one, to be available where the value goes.
    for (uint32_t i = 0; i < module_[id].id_count; ++i) {
      SkipCopy(id, i);
      if (!IsOpen(module_.operand(id, i))) return;
    }
    const auto equal = [&](Id other) {
      return module_.SameContent(id, other) && module_[id].attributes == module_[other].attributes;
    };
    Id& twin = values_.FindOrAdd(module_.Hash(id), equal, id);
    if (twin != id && time_ - homes_[twin].time > kMaxHoistDistance) twin = id;
    if (twin != id && !IsOpen(twin) && !HasRoom(twin, id)) twin = id;
    Home& home = homes_[twin];
    home.time = time_;
    if (twin == id) return;
    if (!IsOpen(twin)) {
      uint32_t& place = place_of_[twin];
      for (; !places_[place].open; place = places_[place].parent)
        home.before = places_[place].construct;
      moves_.emplace_back(home.before, twin);
    }
    builder_.Note(rules::PassRule::kHoist, twin);
    builder_.Replace(id, twin);
  }

  rules::Builder& builder_;
  ir::SideTable<uint32_t> place_of_;
  ir::SideTable<Home> homes_;
  std::vector<Place> places_;  // Those of this function, in the order in which they open.
  std::vector<std::pair<Id, Id>> moves_;  // A value that moves again is listed again.
  ir::ValueTable values_;
  const ir::Function* function_ = nullptr;
  std::optional<analysis::Liveness> liveness_;  // Once it is needed.
  Id construct_;
  uint32_t place_ = 0;
  uint32_t time_ = 0;
};

}  // namespace

void HoistRepeats(rules::Builder& builder) {
  // A module without constructs has only the empty label.
  if (!builder.Enabled(rules::PassRule::kHoist) || builder.module().label_count() == 1) return;
  Hoister hoister(builder);
  for (const ir::Function& function : builder.module().functions) {
    if (function.live && function.structured) hoister.Run(function);
  }
}

}  // namespace spvfold::passes
