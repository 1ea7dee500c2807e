// Rewrites each value from the forms of its lanes, where more dies than is made.
#pragma once

#include <array>
#include <vector>

#include "algebra/cone.h"
#include "algebra/forms.h"
#include "algebra/plan.h"
#include "algebra/synthesis.h"

namespace spvfold::algebra {

class Resynthesis {
 public:
  explicit Resynthesis(Graph& graph)
      : graph_(graph),
        shapes_(graph),
        cone_(graph),
        forms_(graph, shapes_, cone_),
        synthesizer_(forms_),
        best_(graph),
        trial_(graph) {}

  // Goes through the open function backward, and leaves each node's demand behind.
  void Run();

 private:
  // A short list of nodes, without repeats.
  struct Nodes {
    std::array<ir::Id, kMaxRows + 1> ids;
    size_t count = 0;

    void Add(ir::Id id);
    std::span<const ir::Id> span() const { return std::span(ids).first(count); }
  };

  void Visit(ir::Id root);
  void VisitMove();
  bool CanReplaceHolder(ir::Id holder) const;
  bool Rewrite(const Nodes& roots, const Nodes& holders, ir::Id anchor);
  bool IsPromising() const;
  void Attempt(const Nodes& roots, ir::Id anchor, int shared);
  void Search(const Nodes& roots, ir::Id anchor);
  void Consider(const Nodes& roots, ir::Id anchor, Style style);
  Cost Spell(Style style);
  StepId SpellColumn(int column, int& packing);
  bool CanPlace(const Nodes& roots, ir::Id anchor) const;
  rules::PassRule Rule() const;
  void Commit(const Nodes& roots, ir::Id anchor);
  void ReplaceHolder(ir::Id holder, ir::Id result);

  Graph& graph_;
  Shapes shapes_;
  Cone cone_;
  Forms forms_;
  Synthesizer synthesizer_;
  Plan best_;
  Plan trial_;
  rules::PassRule rule_{};  // The rule that `best_` is reported under.
  std::vector<ir::Id> made_;
  int64_t fuel_ = 0;

  // The value being rewritten.
  ir::Id root_;
  eval::Shape shape_;
  LaneMask demanded_ = 0;
  Means means_;
  bool found_ = false;  // `best_` is worth having.
  int limit_ = 0;       // A plan must change the score by less than this.
  std::array<Polynomial, eval::kMaxLanes> lanes_;
};

}  // namespace spvfold::algebra
