#include "passes/hoist.h"

#include <algorithm>
#include <vector>

#include "ir/traits.h"

namespace spvfold::passes {
namespace {

using ir::Id;
using ir::Module;

// A value that is shared over more instructions than this would hold a register for too long.
constexpr uint32_t kMaxDistance = 512;

class Hoister {
 public:
  explicit Hoister(rules::Builder& builder)
      : builder_(builder), module_(builder.module()), place_of_(module_.size()) {
    homes_.Extend(module_.size());
    values_.Reserve(module_.size() / 16);
  }

  void Run(const ir::Function& function) {
    places_.clear();
    places_.push_back({.open = true});
    moves_.clear();
    // Nothing is shared with the function before.
    time_ += kMaxDistance;
    Scan(function.body, 0, {});
    std::stable_sort(moves_.begin(), moves_.end(),
                     [](const Move& a, const Move& b) { return a.before < b.before; });
    for (const Place& place : places_.view()) {
      if (place.changed) Rebuild(place);
    }
  }

 private:
  struct Place {
    ir::RegionId region;
    uint32_t parent = 0;
    Id construct;
    bool open = false;
    bool changed = false;
  };
  struct Home {
    uint32_t time = 0;  // Of its latest repeat.
    Id before;          // The construct that it has been moved in front of.
  };
  struct Move {
    Id before;
    Id value;
  };

  void DefinePhis(ir::LabelId label, uint32_t place) {
    for (const Id phi : module_.ids(module_[label].phis)) place_of_[phi.index] = place;
  }

  void Scan(ir::RegionId region, uint32_t parent, Id owner) {
    const auto place = static_cast<uint32_t>(places_.size());
    places_.push_back({region, parent, owner, true});
    DefinePhis(module_[region].entry, place);
    for (const Id id : module_.ids(module_[region].nodes)) {
      place_of_[id.index] = place;
      homes_[id.index] = {++time_, {}};
      if (ir::IsConstruct(module_[id].op)) {
        const ir::Construct construct = module_.construct(id);
        for (uint32_t i = 0; i < construct.region_count; ++i) Scan(construct.region(i), place, id);
        DefinePhis(construct.merge, place);
      } else if (places_.size() > 2) {
        // Whether a load is harmless depends on its pointer.
        if (module_[id].op == Op::OpLoad) SkipCopy(id, 0);
        if (IsSpeculatable(module_, id) &&
            !module_[id].attributes.has(ir::Attributes::kFeedsInvariant))
          Share(id);
      }
    }
    places_[place].open = false;
  }

  bool IsOpen(Id value) const {
    const uint32_t place = place_of_[value.index];
    return place < places_.size() && places_[place].open;
  }

  void SkipCopy(Id id, uint32_t i) {
    const Id operand = module_.operand(id, i);
    if (module_[operand].op != Op::OpCopyObject || module_[operand].attributes.bits != 0) return;
    module_.set_operand(id, i, module_.operand(operand, 0));
    module_[id].flags |= ir::Node::kChanged;
  }

  void Share(Id id) {
    // A value of a closed region may dominate, but not the front of its construct.
    for (uint32_t i = 0; i < module_[id].id_count; ++i) {
      SkipCopy(id, i);
      if (!IsOpen(module_.operand(id, i))) return;
    }
    Id& twin = values_.Entry(module_.Hash(id), [&](Id other) {
      return module_.SameContent(id, other) && module_[id].attributes == module_[other].attributes;
    });
    if (!twin || time_ - homes_[twin.index].time > kMaxDistance) {
      twin = id;
      return;
    }
    Home& home = homes_[twin.index];
    home.time = time_;
    if (!IsOpen(twin)) {
      uint32_t& place = place_of_[twin.index];
      places_[place].changed = true;
      for (; !places_[place].open; place = places_[place].parent)
        home.before = places_[place].construct;
      places_[place].changed = true;
      moves_.push_back({home.before, twin});
    }
    builder_.Note(rules::PassRule::kHoist, twin);
    module_.Forward(id, twin);
  }

  void Rebuild(const Place& place) {
    nodes_.clear();
    for (const Id id : module_.ids(module_[place.region].nodes)) {
      if (ir::IsConstruct(module_[id].op)) {
        auto move = std::partition_point(moves_.begin(), moves_.end(),
                                         [&](const Move& m) { return m.before < id; });
        for (; move != moves_.end() && move->before == id; ++move) {
          if (homes_[move->value.index].before == id) nodes_.push_back(move->value);
        }
      }
      if (!homes_[id.index].before) nodes_.push_back(id);
    }
    module_[place.region].nodes = module_.AddRange(nodes_.view());
  }

  rules::Builder& builder_;
  Module& module_;
  std::vector<uint32_t> place_of_;  // By node. Globals, variables and parameters are in place 0.
  Arena<Home> homes_;               // By node, for those that have been scanned.
  Arena<Place> places_;  // The regions of this function, in the order in which they open.
  std::vector<Move> moves_;
  Arena<Id> nodes_;
  ir::NodeSet values_;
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
