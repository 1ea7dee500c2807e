// The one way to go through a function's nodes.
#pragma once

#include "ir/module.h"

namespace spvfold::ir {

// Goes in program order. `Derived` hides the public hooks that it cares about, and calls the ones
// here to go on inside. Hooks may add nodes, and ask the editor for changes.
template <typename Derived>
class Visitor {
 public:
  // Anything but a construct or a label's phi, unless their hooks are left as they are.
  void VisitNode(Id) {}
  void VisitPhi(Id phi) { self().VisitNode(phi); }
  // Its merge's phis follow.
  void VisitConstruct(Id id) {
    self().VisitNode(id);
    VisitRegionsOf(id);
  }
  void VisitRegion(RegionId region) {
    VisitPhis(module_[region].entry);
    const Range nodes = module_[region].nodes;
    for (uint32_t i = 0; i < nodes.size; ++i) {
      const Id id = module_.at(nodes, i);
      if (IsConstruct(module_[id].op)) [[unlikely]] {
        self().VisitConstruct(id);
        VisitPhis(module_.construct(id).merge);
      } else {
        self().VisitNode(id);
      }
    }
  }

 protected:
  explicit Visitor(const Module& module) : module_(module) {}

  void VisitRegionsOf(Id id) {
    const Construct construct = module_.construct(id);
    for (uint32_t i = 0; i < construct.region_count; ++i) self().VisitRegion(construct.region(i));
  }

  const Module& module_;

 private:
  Derived& self() { return static_cast<Derived&>(*this); }

  void VisitPhis(LabelId label) {
    const Range phis = module_[label].phis;
    for (uint32_t i = 0; i < phis.size; ++i) self().VisitPhi(module_.at(phis, i));
  }
};

// Calls `visit` on every node under a region, phis included.
template <typename Visit>
void ForEachNode(const Module& module, RegionId region, const Visit& visit) {
  struct Each : Visitor<Each> {
    Each(const Module& of, const Visit& to) : Visitor<Each>(of), call(to) {}
    void VisitNode(Id id) { call(id); }
    const Visit& call;
  };
  Each(module, visit).VisitRegion(region);
}

// Calls `visit` on a region and on all under it, inner ones first.
template <typename Visit>
void ForEachRegion(const Module& module, RegionId region, const Visit& visit) {
  struct Each : Visitor<Each> {
    Each(const Module& of, const Visit& to) : Visitor<Each>(of), call(to) {}
    void VisitRegion(RegionId inner) {
      Visitor<Each>::VisitRegion(inner);
      call(inner);
    }
    const Visit& call;
  };
  Each(module, visit).VisitRegion(region);
}

}  // namespace spvfold::ir
