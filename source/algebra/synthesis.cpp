// The second half of synthesis: adding layers up.

#include "algebra/synthesis.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace spvfold::algebra {
namespace {

using enum Op;

bool IsSplat(std::span<const Pick> picks) {
  return std::ranges::all_of(picks, [&](const Pick& pick) { return pick == picks[0]; });
}

// How many values the lanes come from.
int Sources(std::span<const Pick> picks) {
  int count = 0;
  for (size_t i = 0; i < picks.size(); ++i) {
    count += std::ranges::find(picks, picks[i].step, &Pick::step) == picks.begin() + i ? 1 : 0;
  }
  return count;
}

}  // namespace

StepId Synthesizer::Together(std::span<const Polynomial> lanes) {
  rows_ = static_cast<int>(lanes.size());
  layers_.clear();
  Picks offsets;
  bool has_offset = false;
  for (int i = 0; i < rows_; ++i) {
    std::ranges::copy(forms_.terms(lanes[i]), remaining_[i].terms.begin());
    remaining_[i].count = static_cast<int>(lanes[i].count);
    offsets[i] = {lanes[i].offset.number};
    has_offset |= lanes[i].offset.number != 0;
    choices_.constant_columns |= means_.matrices && remaining_[i].Count(false) > 1;
  }
  CutCross();
  for (const bool product : {true, false}) {
    CutColumns(product);
    CutRest(product);
  }
  if (means_.factoring) FactorProducts();

  Signed sum = ConstantColumns();
  // Terms that are only added come last, as translations do in the source.
  for (const bool plain : {false, true}) {
    for (const Layer& layer : layers_) {
      if (layer.done || (IsUnit(layer) && !layer.product) != plain) continue;
      sum = plan_->Add(sum, SumOfScale(layer));
    }
  }
  if (has_offset) sum = plan_->Add(sum, {plan_->Gather(std::span(offsets).first(rows_))});
  return sum.negative ? plan_->Emit(OpFNegate, rows_, {sum.step}) : sum.step;
}

bool Synthesizer::IsUnit(const Layer& layer) const {
  return std::all_of(layer.scale.begin(), layer.scale.begin() + rows_,
                     [](double scale) { return scale == 1; });
}

// a * x + b * x is (a + b) * x.
void Synthesizer::FactorProducts() {
  for (auto layer = layers_.begin(); layer != layers_.end(); ++layer) {
    for (auto other = layer + 1; other != layers_.end() && layer->product && !layer->done;
         ++other) {
      if (!other->product || other->done || other->scale != layer->scale) continue;
      const auto shares = [&](const Picks& picks) {
        return picks == other->left || picks == other->right;
      };
      if (!shares(layer->right) && shares(layer->left)) {
        std::swap(layer->left, layer->right);
        layer->column = IsSplat(std::span(layer->right).first(rows_));
      }
      if (!shares(layer->right)) continue;
      const Picks& rest = other->right == layer->right ? other->left : other->right;
      const Signed first = Gather(layer->left);
      const Signed sum = plan_->Add(first, Gather(rest));
      for (int i = 0; i < rows_; ++i) {
        layer->left[i] = {sum.negative ? -1.0 : 1.0, sum.step, static_cast<uint8_t>(i)};
      }
      other->done = true;
    }
  }
}

Signed Synthesizer::Gather(const Picks& picks) {
  const bool negative = std::all_of(picks.begin(), picks.begin() + rows_,
                                    [](const Pick& pick) { return pick.value <= 0; }) &&
                        std::ranges::any_of(picks, [](const Pick& pick) { return pick.step != 0; });
  Picks lanes = picks;
  for (Pick& lane : lanes) lane = negative ? -lane : lane;
  return {plan_->Gather(std::span(lanes).first(rows_)), negative};
}

Signed Synthesizer::Multiply(const Picks& left, const Picks& right) {
  const auto is_splat = [&](const Picks& picks) {
    return rows_ > 1 && IsSplat(std::span(picks).first(rows_));
  };
  if (is_splat(left) && !is_splat(right)) return Multiply(right, left);
  const Signed a = Gather(left);
  if (is_splat(right)) {
    const bool negative = right[0].step != 0 && right[0].value < 0;
    const StepId scalar = plan_->Gather(std::array{negative ? -right[0] : right[0]});
    return {plan_->Emit(OpVectorTimesScalar, rows_, {a.step, scalar}), a.negative != negative};
  }
  const Signed b = Gather(right);
  return {plan_->Emit(OpFMul, rows_, {a.step, b.step}), a.negative != b.negative};
}

// The sum of two to four columns, each of constants or of run-time lanes.
Signed Synthesizer::MatrixProduct(std::span<const Layer* const> layers) {
  const size_t count = layers.size();
  std::array<Picks, kMaxRows> by_column;
  std::array<Picks, kMaxRows> by_row;
  Picks atoms;
  for (size_t c = 0; c < count; ++c) {
    const Layer& layer = *layers[c];
    const double sign = layer.right[0].value;
    atoms[c] = sign < 0 ? -layer.right[0] : layer.right[0];
    for (int r = 0; r < rows_; ++r) {
      const Pick entry = layer.product ? layer.left[r] : Pick{layer.scale[r]};
      by_column[c][r] = by_row[r][c] = sign < 0 ? -entry : entry;
    }
  }
  const StepId vector = plan_->Gather(std::span(atoms).first(count));
  if (rows_ == 1) {
    return {plan_->Emit(OpDot, 1, {vector, plan_->Gather(std::span(by_row[0]).first(count))})};
  }
  // Entries that lie along the rows of their sources make the transposed matrix more cheaply.
  int extra_by_column = 0;
  int extra_by_row = 0;
  for (size_t c = 0; c < count; ++c) {
    extra_by_column += Sources(std::span(by_column[c]).first(rows_)) - 1;
  }
  for (int r = 0; r < rows_; ++r) extra_by_row += Sources(std::span(by_row[r]).first(count)) - 1;
  const bool transposed =
      plan_->MayUseMatrix(count, rows_) &&
      (2 * extra_by_row < extra_by_column || !plan_->MayUseMatrix(rows_, count));
  const size_t width = transposed ? rows_ : count;
  std::array<StepId, kMaxRows> columns{};
  for (size_t i = 0; i < width; ++i) {
    columns[i] = plan_->Gather(transposed ? std::span(by_row[i]).first(count)
                                          : std::span(by_column[i]).first(rows_));
  }
  const StepId matrix = plan_->Matrix(std::span(columns).first(width));
  return {transposed ? plan_->Emit(OpVectorTimesMatrix, rows_, {vector, matrix})
                     : plan_->Emit(OpMatrixTimesVector, rows_, {matrix, vector})};
}

Signed Synthesizer::Columns(std::span<const Layer* const> layers) {
  const size_t most = means_.matrices || rows_ == 1 ? kMaxRows : 1;
  const auto source = [&](size_t i) { return layers[i]->right[0].step; };
  Signed sum;
  while (!layers.empty()) {
    size_t count = std::min(layers.size(), most);
    // The lanes of one vector stay together.
    size_t boundary = count;
    while (boundary != 0 && boundary < layers.size() && source(boundary) == source(boundary - 1)) {
      --boundary;
    }
    if (boundary != 0) count = boundary;
    if (rows_ > 1 && !plan_->MayUseMatrix(rows_, count) && !plan_->MayUseMatrix(count, rows_)) {
      count = std::cmp_greater(count, rows_) ? rows_ : 1;
    }
    if (count > 1) {
      sum = plan_->Add(sum, MatrixProduct(layers.first(count)));
    } else {
      Picks left = layers[0]->left;
      for (int i = 0; i < kMaxRows && !layers[0]->product; ++i) left[i] = {layers[0]->scale[i]};
      sum = plan_->Add(sum, Multiply(left, layers[0]->right));
    }
    layers = layers.subspan(count);
  }
  return sum;
}

Signed Synthesizer::ConstantColumns() {
  columns_.clear();
  for (Layer& layer : layers_) {
    if (layer.product || !layer.column) continue;
    if (!style_.dense && IsUnit(layer)) continue;
    columns_.push_back(&layer);
    layer.done = true;
  }
  return Columns(columns_);
}

// A layer times its scale; or, if it has none, the sum of all like it.
Signed Synthesizer::SumOfScale(const Layer& first) {
  const bool unit = IsUnit(first);
  const auto belongs = [&](const Layer& layer) {
    if (layer.done || layer.scale != first.scale) return false;
    return unit ? layer.product == first.product : &layer == &first;
  };
  Picks scale;
  for (int i = 0; i < kMaxRows; ++i) scale[i] = {first.scale[i]};
  columns_.clear();
  Signed sum;
  for (Layer& layer : layers_) {
    if (!belongs(layer)) continue;
    layer.done = true;
    if (layer.product && layer.column) {
      columns_.push_back(&layer);
    } else {
      sum =
          plan_->Add(sum, layer.product ? Multiply(layer.left, layer.right) : Gather(layer.right));
    }
  }
  sum = plan_->Add(sum, Columns(columns_));
  if (unit) return sum;
  Picks lanes;
  for (int i = 0; i < kMaxRows; ++i) {
    lanes[i] = {1, sum.step, static_cast<uint8_t>(i)};
    scale[i] = sum.negative ? -scale[i] : scale[i];
  }
  return Multiply(lanes, scale);
}

}  // namespace spvfold::algebra
