#include "eval/linear.h"

namespace spvfold::eval::linear {
namespace {

// Reads a description of extents, shape by shape.
class Matcher {
 public:
  explicit Matcher(std::string_view extents) : rest_(extents) {}

  bool done() const { return rest_.empty(); }

  bool Next(Shape shape) {
    if (done()) return false;
    const bool matrix = rest_.size() > 1 && rest_[1] != ' ';
    const bool fits = Bind(rest_[0], shape.rows) &&
                      (matrix ? IsMatrix(shape) && Bind(rest_[1], shape.columns) : IsVector(shape));
    rest_.remove_prefix(std::min<size_t>(matrix ? 3 : 2, rest_.size()));
    return fits;
  }

 private:
  bool Bind(char name, uint8_t extent) {
    if (name <= '9') return extent == name - '0';
    uint8_t& bound = letters_[name - 'a'];
    if (bound == 0) bound = extent;
    return bound == extent;
  }

  std::string_view rest_;
  std::array<uint8_t, 26> letters_{};
};

}  // namespace

bool Fits(std::string_view extents, Operands operands, Results results) {
  if (results.size() != 1 || !IsAnyFloat(results[0].shape)) return false;
  Matcher matcher(extents);
  for (const Value& operand : operands) {
    if (operand.shape.scalar() != results[0].shape.scalar()) return false;
    if (!matcher.Next(operand.shape)) return false;
  }
  return matcher.Next(results[0].shape) && matcher.done();
}

void DecodeLanes(const Value& value, std::array<double, kMaxLanes>& lanes) {
  const Format format = FormatOf(value.shape);
  for (int i = 0; i < value.shape.lanes(); ++i) lanes[i] = Decode(value.lanes[i], format);
}

Outcome Writer::WriteLanes(const double* lanes) const {
  const Float fp(context, result.shape);
  for (int i = 0; i < result.shape.lanes(); ++i) {
    if (!std::isfinite(lanes[i]) && IsAssumedAway(context, lanes[i], operands, kEveryLane)) {
      return Outcome::kUndefined;
    }
    result.lanes[i] = fp.Encode(lanes[i]);
  }
  return Outcome::kDone;
}

}  // namespace spvfold::eval::linear
