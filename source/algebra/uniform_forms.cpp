#include "algebra/uniform_forms.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "algebra/cone.h"
#include "algebra/demand.h"
#include "algebra/roles.h"
#include "algebra/shapes.h"
#include "ir/types.h"
#include "support/limits.h"

namespace spvfold::algebra {
namespace {

using enum Op;
using ir::Id;

// A form must save an instruction for so many words that it takes in the preshader's block.
constexpr int kWordsPerInstruction = 4;

// Sums and products of constants and uniform lanes, before any of them is an instruction.
class Coefficients {
 public:
  using Index = uint32_t;
  static constexpr Index kZero = 0;

  struct Entry {
    Op op = OpConstant;  // OpNop for a lane.
    double number = 0;
    uint32_t a = 0;  // The lane's key, or an operand.
    uint32_t b = 0;
  };

  Coefficients() { Number(0); }
  const Entry& operator[](Index i) const { return entries_[i]; }
  bool IsNumber(Index i) const { return entries_[i].op == OpConstant; }
  bool IsComputed(Index i) const { return !IsNumber(i) && entries_[i].op != OpNop; }

  Index Number(double value) { return Intern({OpConstant, value}); }
  Index Lane(Atom atom) { return Intern({OpNop, 0, atom.key}); }

  Index Sum(Index a, Index b) {
    if (IsNumber(a) && IsNumber(b)) return Number(entries_[a].number + entries_[b].number);
    return a == kZero ? b : b == kZero ? a : Intern({OpFAdd, 0, std::min(a, b), std::max(a, b)});
  }

  Index Product(Index a, Index b) {
    if (IsNumber(a) && IsNumber(b)) return Number(entries_[a].number * entries_[b].number);
    if (a == kZero || b == kZero) return kZero;
    if (IsNumber(a)) std::swap(a, b);
    return entries_[b].number == 1 ? a : Intern({OpFMul, 0, std::min(a, b), std::max(a, b)});
  }

  // Whether some constant is so far from 1 that it must have been written where it is for a reason.
  bool extreme() const { return extreme_; }

 private:
  Index Intern(Entry entry) {
    extreme_ |= entry.number != 0 && !kMovableScales.Hold(entry.number);
    const auto next = static_cast<Index>(entries_.size());
    const auto [found, fresh] =
        known_.try_emplace({entry.op, entry.number, entry.a, entry.b}, next);
    if (fresh) entries_.push_back(entry);
    return found->second;
  }

  std::vector<Entry> entries_;
  std::map<std::tuple<Op, double, uint32_t, uint32_t>, Index> known_;
  bool extreme_ = false;
};

struct Affine {
  std::map<Atom, Coefficients::Index> terms;
  Coefficients::Index offset = Coefficients::kZero;
};

class Collapser {
 public:
  explicit Collapser(Graph& graph)
      : graph_(graph), shapes_(graph), cone_(graph, [this](Id id) { return IsLinear(id); }) {}

  void Run(int64_t& room) {
    shapes_.Analyze();
    DemandCarriedValues(graph_);
    for (Id id = graph_.last(); id; id = graph_[id].previous) {
      root_ = id;
      if (graph_[id].demanded != 0 && graph_[id].algebraic && graph_.shape(id).columns == 1 &&
          !graph_.IsFree(id) && IsLinear(id)) {
        Rewrite(room);
      }
      PassDemand(graph_, id);
    }
  }

 private:
  bool Varies(Atom atom) const { return atom && !graph_.IsFree(atom.node()); }

  // A sum of values that nothing has rounded, such as `p - camera`, may cancel exactly, and one
  // with a large constant may be there to round. Nothing is distributed over either.
  bool IsSealed(const Summands& sum) const {
    int plain = 0;
    bool rounded = false;
    for (const Term& term : sum.span()) {
      if (!term.x && std::abs(term.coefficient) > kSmallOffset) return true;
      const Vertex& vertex = graph_[term.x.node()];
      const bool multiplies = term.y || std::abs(term.coefficient) != 1;
      rounded |= (Varies(term.x) || Varies(term.y)) &&
                 (multiplies || (vertex.role == Role::kArithmetic && vertex.uses == 1));
      plain += term.x ? 1 : 0;
    }
    return plain > 1 && !rounded;
  }

  bool IsLinear(Id id) const {
    const ir::Value inst = graph_.value(id);
    if (inst.shape().width != 32 || inst.attributes().has(kUntouchable | ir::Attributes::kRelaxed))
      return false;
    for (int lane = 0; graph_[id].role == Role::kArithmetic && lane < inst.shape().lanes();
         ++lane) {
      const Summands sum = shapes_.Expand(id, lane);
      const auto is_product = [&](const Term& term) { return Varies(term.x) && Varies(term.y); };
      if (!sum.valid || std::ranges::any_of(sum.span(), is_product) || IsSealed(sum)) return false;
    }
    return true;
  }

  void Accumulate(Affine& form, Term term) {
    Coefficients::Index scale = coefficients_.Number(term.coefficient);
    if (Varies(term.y)) std::swap(term.x, term.y);
    if (term.y) scale = coefficients_.Product(scale, coefficients_.Lane(term.y));
    const Affine& part = FormOf(term.x);
    for (const auto& [atom, coefficient] : part.terms)
      form.terms[atom] =
          coefficients_.Sum(form.terms[atom], coefficients_.Product(coefficient, scale));
    form.offset = coefficients_.Sum(form.offset, coefficients_.Product(part.offset, scale));
    std::erase_if(form.terms,
                  [](const auto& entry) { return entry.second == Coefficients::kZero; });
    too_long_ |= form.terms.size() > kMaxUniformTerms;
  }

  // No atom stands for 1.
  const Affine& FormOf(Atom atom) {
    const auto [found, fresh] = forms_.try_emplace(atom);
    Affine& form = found->second;
    if (!fresh || too_long_) return form;
    if (!Varies(atom)) {
      form.offset = atom ? coefficients_.Lane(atom) : coefficients_.Number(1);
    } else if (cone_.Contains(atom.node()) && graph_[atom.node()].role == Role::kArithmetic) {
      const Summands sum = shapes_.Expand(atom.node(), atom.lane());
      for (const Term& term : sum.span()) Accumulate(form, term);
    } else {
      form.terms[atom] = coefficients_.Number(1);
    }
    return form;
  }

  void Rewrite(int64_t& room) {
    cone_.Collect({&root_, 1}, {}, kUniformCone);
    if (cone_.nodes().size() == 1 && graph_[root_].role == Role::kMove) return;
    coefficients_ = {};
    forms_.clear();
    too_long_ = false;
    std::vector<Affine> lanes(graph_.shape(root_).rows);
    std::set<Coefficients::Index> words;
    std::vector<Id> kept;
    int operations = 0;
    for (size_t i = 0; i < lanes.size(); ++i) {
      if ((graph_[root_].demanded >> i & 1) == 0) continue;
      Accumulate(lanes[i], shapes_.Lane(root_, static_cast<int>(i)));
      bool starts_plain = false;
      for (const auto& [atom, coefficient] : lanes[i].terms) {
        words.insert(coefficient);
        kept.push_back(atom.node());
        starts_plain |= IsUnit(coefficient) && lanes[i].offset == Coefficients::kZero;
      }
      words.insert(lanes[i].offset);
      operations += static_cast<int>(lanes[i].terms.size()) - (starts_plain ? 1 : 0);
    }
    std::erase_if(words, [&](Coefficients::Index i) { return !coefficients_.IsComputed(i); });
    const int gain = cone_.Saving(shapes_, kept).operations - operations;
    if (too_long_ || coefficients_.extreme() || words.empty() ||
        std::cmp_greater(words.size(), room) ||
        std::cmp_less(gain * kWordsPerInstruction, words.size()) ||
        std::ranges::count(kept, root_) != 0) {
      return;
    }
    room -= std::ssize(words);
    Commit(lanes);
  }

  bool IsUnit(Coefficients::Index i) const { return std::abs(coefficients_[i].number) == 1; }

  void Commit(const std::vector<Affine>& lanes) {
    rules::Builder& builder = graph_.builder();
    const auto is_arithmetic = [&](Id id) { return graph_[id].role == Role::kArithmetic; };
    const Id first = *std::ranges::find_if(cone_.nodes(), is_arithmetic);
    builder.Note(rules::PassRule::kUniformForm, first);
    builder.Replacing(first, rules::kEveryIdentity);
    for (const Id id : cone_.nodes()) {
      if (is_arithmetic(id)) builder.Absorb(id);
    }
    scalar_ = ScalarType(graph_.module(), graph_.module()[root_].type);
    made_.clear();
    const auto is_like_first = [&](const Affine& form) {
      return form.terms.size() == lanes[0].terms.size();
    };
    if (std::ranges::all_of(lanes, is_like_first)) return graph_.Replace(root_, Chain(lanes));
    std::vector<Id> parts(lanes.size());
    for (size_t i = 0; i < lanes.size(); ++i) parts[i] = Chain({&lanes[i], 1});
    graph_.Replace(root_, Gather(parts));
  }

  // The lanes have equally many terms. The sum starts from what is only added, so each product
  // fuses.
  Id Chain(std::span<const Affine> lanes) {
    const auto each = [&](auto part) {
      std::vector<Id> parts;
      for (const Affine& form : lanes) parts.push_back(part(form));
      return Gather(parts);
    };
    const auto has_offset = [](const Affine& form) { return form.offset != Coefficients::kZero; };
    const size_t count = lanes[0].terms.size();
    Id sum;
    if (count == 0 || std::ranges::any_of(lanes, has_offset))
      sum = each([&](const Affine& form) { return Realize(form.offset); });
    for (const bool plain : {true, false}) {
      for (size_t i = 0; i < count; ++i) {
        const auto term = [&](const Affine& form) {
          return *std::next(form.terms.begin(), static_cast<int>(i));
        };
        if (IsUnit(term(lanes[0]).second) != plain) continue;
        const Id atoms = each([&](const Affine& form) { return Extract(term(form).first); });
        const Id scales = each([&](const Affine& form) { return Realize(term(form).second); });
        const Id type = graph_.module()[atoms].type;
        const Id product = graph_.Insert(root_, OpFMul, type, {scales, atoms});
        sum = sum ? graph_.Insert(root_, OpFAdd, type, {sum, product}) : product;
      }
    }
    return sum;
  }

  Id Gather(std::span<const Id> parts) {
    return parts.size() == 1
               ? parts[0]
               : graph_.Insert(root_, OpCompositeConstruct, graph_.module()[root_].type, parts);
  }

  Id Extract(Atom atom) {
    const Id whole = atom.node();
    const eval::Shape shape = graph_.shape(whole);
    if (shape.lanes() == 1) return whole;
    const auto lane = static_cast<uint32_t>(atom.lane());
    const uint32_t path[] = {lane / shape.rows, lane % shape.rows};
    return graph_.Insert(root_, OpCompositeExtract, scalar_, {&whole, 1},
                         std::span(path).last(shape.columns > 1 ? 2 : 1));
  }

  Id Realize(Coefficients::Index i) {
    if (const auto found = made_.find(i); found != made_.end()) return found->second;
    const Coefficients::Entry& entry = coefficients_[i];
    if (entry.op == OpConstant) return graph_.builder().Float(scalar_, entry.number);
    const Id id = entry.op == OpNop ? Extract({entry.a})
                                    : graph_.Insert(root_, entry.op, scalar_,
                                                    {Realize(entry.a), Realize(entry.b)});
    return made_[i] = id;
  }

  Graph& graph_;
  Shapes shapes_;
  Cone cone_;

  Id root_;
  Id scalar_;
  Coefficients coefficients_;
  std::map<Atom, Affine> forms_;
  std::map<Coefficients::Index, Id> made_;
  bool too_long_ = false;
};

}  // namespace

void CollapseUniformForms(Graph& graph, int64_t& room) {
  if (graph.builder().Enabled(rules::PassRule::kUniformForm)) Collapser(graph).Run(room);
}

}  // namespace spvfold::algebra
