// From the forms of a vector's lanes to vector instructions.
//
// Lanes that are computed together are cut into layers of one term each. A layer in which every
// lane has the same atom is a column of a matrix product; any other is a lane-wise product. So a
// Hamilton product, which is four such columns, needs no pattern of its own in any spelling.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "algebra/forms.h"
#include "algebra/plan.h"

namespace spvfold::algebra {

// One way to spell a vector. The caller tries those that differ and keeps the cheapest.
struct Style {
  enum class Grouping : uint8_t {
    kComputed,  // Every lane that needs arithmetic is computed together.
    kAlike,     // Only lanes with as many terms are.
    kAll,       // So are lanes that only move.
  };

  Grouping grouping = Grouping::kComputed;
  bool dense = false;       // Constant matrices may have zeros.
  bool swapped = false;     // The later of two run-time vectors gives the columns their atoms.
  bool transposed = false;  // Lanes of a matrix are taken from its transpose.
};

// What the module, and the type's range, let synthesis use.
struct Means {
  bool matrices = true;
  bool cross = true;
  bool factoring = true;  // a * x + b * x may become (a + b) * x.
};

class Synthesizer {
 public:
  // Choices that Vector has met since the last call of Begin, so that other styles would differ.
  struct Choices {
    bool unlike_lanes = false;
    bool moved_lanes = false;
    bool constant_columns = false;
    bool sides = false;
    bool rows = false;
  };

  explicit Synthesizer(const Forms& forms) : forms_(forms) {}

  void Begin(Plan& plan, Style style, Means means);
  // Computes at most four lanes, and says where each is.
  void Vector(std::span<const Polynomial> lanes, std::span<Pick> picks);
  const Choices& choices() const { return choices_; }

 private:
  using Picks = std::array<Pick, kMaxRows>;

  // scale * left * right in each lane; `left` is absent unless it is a product.
  struct Layer {
    std::array<double, kMaxRows> scale{};
    Picks left;
    Picks right;
    bool product = false;
    bool column = false;  // `right` is one atom.
    bool done = false;
  };
  struct Remaining {
    std::array<Term, kMaxTerms> terms;
    int count = 0;

    int Find(Atom atom, bool product) const;
    int Count(bool product) const;
    Term Remove(int index);
  };

  int Group(const Polynomial& form) const;
  bool Same(const Polynomial& a, const Polynomial& b) const;
  StepId Together(std::span<const Polynomial> lanes);

  // Cutting into layers.
  void CutCross();
  void CutColumns(bool product);
  void CutColumn(Atom atom, bool product);
  void CutRest(bool product);
  int Match(const Remaining& lane, const Term& leader, int needed) const;
  void AddLayer(std::span<const Term> terms, bool product, bool column);

  // Adding layers up.
  bool IsUnit(const Layer& layer) const;

  void FactorProducts();
  Signed Gather(const Picks& picks);
  Signed Multiply(const Picks& left, const Picks& right);
  Signed Columns(std::span<const Layer* const> layers);
  Signed MatrixProduct(std::span<const Layer* const> layers);
  Signed ConstantColumns();
  Signed SumOfScale(const Layer& first);

  const Forms& forms_;
  Plan* plan_ = nullptr;
  Style style_;
  Means means_;
  Choices choices_;
  int rows_ = 0;
  std::array<Remaining, kMaxRows> remaining_;
  std::vector<Layer> layers_;
  std::vector<const Layer*> columns_;
  std::vector<Atom> atoms_;
};

}  // namespace spvfold::algebra
