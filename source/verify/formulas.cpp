#include "verify/formulas.h"

namespace spvfold::verify {
namespace {

class Formulas {
 public:
  Formulas(Emitter& out, std::span<const Numbers> operands, eval::Shape result)
      : out_(out),
        x_(operands[0]),
        y_(operands[std::min<size_t>(1, operands.size() - 1)]),
        z_(operands.back()),
        result_(result) {}

  std::optional<Numbers> SameBits(Op op) {
    switch (op) {
      case Op::OpVectorTimesScalar:
      case Op::OpMatrixTimesScalar:
        return Mul(x_, y_);
      case Op::OpDot:
        return Dot(x_, y_);
      case Op::OpVectorTimesMatrix:
        return Each([&](int i) { return Dot(x_, y_.column(i)); });
      case Op::OpMatrixTimesVector:
      case Op::OpMatrixTimesMatrix:
        return Each([&](int i) { return Dot(x_.row(Row(i)), y_.column(Column(i))); });
      case Op::OpOuterProduct:
        return Each([&](int i) { return Mul(x_[Row(i)], y_[Column(i)]); });
      case Op::OpTranspose:
        return Each([&](int i) { return x_[Row(i) * x_.shape.rows + Column(i)]; });
      case Op::GlslCross:
        return Each([&](int i) { return CrossLane(i); });
      case Op::GlslFMix:
        return Add(Mul(x_, Sub(Float(1), z_)), Mul(y_, z_));
      case Op::GlslReflect:
        return Sub(x_, Mul(Mul(Float(2), Dot(y_, x_)), y_));
      case Op::GlslFClamp:
        return Clamp(x_, y_, z_);
      case Op::GlslUnpackHalf2x16:
        return UnpackHalves();
      case Op::OpBitcast:
        return Numbers{result_, Bitcast(out_, x_, result_)};
      case Op::OpAny:
        return Reduce(Op::OpLogicalOr);
      case Op::OpAll:
        return Reduce(Op::OpLogicalAnd);
      default:
        return std::nullopt;
    }
  }

  std::optional<Numbers> NearBits(Op op) {
    switch (op) {
      case Op::GlslFma:
        return Add(Mul(x_, y_), z_);
      case Op::GlslLength:
        return Length(x_);
      case Op::GlslDistance:
        return Length(Sub(x_, y_));
      case Op::GlslNormalize:
        return out_.Map(Op::OpFDiv, {x_, Length(x_)});
      case Op::GlslSmoothStep:
        return SmoothStep();
      default:
        return std::nullopt;
    }
  }

  // Reversed edges are undefined, but shaders rely on the formula there.
  Numbers ExactSmoothStep() {
    const Numbers ordered = out_.Test(Op::OpFOrdLessThan, x_, y_);
    const Numbers whole = out_.Map(Op::GlslSmoothStep, {x_, y_, z_});
    return out_.Select(ordered, whole, SmoothStep());
  }

 private:
  template <class Lane>
  Numbers Each(Lane lane) {
    Numbers all;
    for (int i = 0; i < result_.lanes(); ++i) all.Append(lane(i));
    return all;
  }

  int Row(int lane) const { return lane % result_.rows; }
  int Column(int lane) const { return lane / result_.rows; }

  Numbers Float(double value) { return out_.Float(x_.shape, value); }
  Numbers Add(const Numbers& a, const Numbers& b) { return out_.Map(Op::OpFAdd, {a, b}); }
  Numbers Sub(const Numbers& a, const Numbers& b) { return out_.Map(Op::OpFSub, {a, b}); }
  Numbers Mul(const Numbers& a, const Numbers& b) { return out_.Map(Op::OpFMul, {a, b}); }
  Numbers Dot(const Numbers& a, const Numbers& b) { return out_.SumOfProducts(a, b); }

  Numbers Clamp(const Numbers& a, const Numbers& low, const Numbers& high) {
    return out_.Map(Op::GlslFMin, {out_.Map(Op::GlslFMax, {a, low}), high});
  }

  // In half precision the squares would overflow long before the length does.
  Numbers Length(const Numbers& a) {
    if (a.shape.width != 16) return out_.Map(Op::GlslSqrt, {Dot(a, a)});
    return out_.Convert(Op::OpFConvert, Length(out_.Convert(Op::OpFConvert, a, kFloatShape)),
                        a.shape);
  }

  Numbers CrossLane(int i) {
    Numbers a = x_[(i + 1) % 3];
    Numbers b = y_[(i + 2) % 3];
    a.Append(y_[(i + 1) % 3]);
    b.Append(x_[(i + 2) % 3]);
    return out_.SumOfProducts(a, b, /*subtract=*/true);
  }

  Numbers SmoothStep() {
    const Numbers t = Clamp(out_.Map(Op::OpFDiv, {Sub(z_, x_), Sub(y_, x_)}), Float(0), Float(1));
    return Mul(Mul(t, t), Sub(Float(3), Mul(Float(2), t)));
  }

  Numbers UnpackHalves() {
    constexpr eval::Shape kHalves{eval::Kind::kFloat, 16, 2};
    return out_.Convert(Op::OpFConvert, {kHalves, Bitcast(out_, x_, kHalves)}, kFloatShape);
  }

  Numbers Reduce(Op op) {
    Numbers result = x_[0];
    for (int i = 1; i < x_.lanes(); ++i) result = out_.Map(op, {result, x_[i]});
    return result;
  }

  Emitter& out_;
  const Numbers& x_;
  const Numbers& y_;
  const Numbers& z_;
  eval::Shape result_;
};

Slots PackIntoWords(Emitter& out, const Numbers& from) {
  if (from.shape.width >= 32) return from.slots;
  Slots words;
  uint32_t shift = 0;
  for (Slot slot : from.slots) {
    if (shift == 0) {
      words.push_back(slot);
    } else {
      const Slot moved = out.Word(Op::OpShiftLeftLogical, slot, out.Constant(shift));
      words.back() = out.Word(Op::OpBitwiseOr, words.back(), moved);
    }
    shift = (shift + from.shape.width) % 32;
  }
  return words;
}

}  // namespace

std::optional<Slots> Expand(Emitter& out, Op op, std::span<const Numbers> operands,
                            eval::Shape result, bool exact) {
  if (operands.empty()) return std::nullopt;
  Formulas formulas(out, operands, result);
  std::optional<Numbers> value = formulas.SameBits(op);
  if (!value && !exact) value = formulas.NearBits(op);
  if (!value && op == Op::GlslSmoothStep) value = formulas.ExactSmoothStep();
  return value ? std::optional(std::move(value->slots)) : std::nullopt;
}

Slots Bitcast(Emitter& out, const Numbers& from, eval::Shape to) {
  if (from.shape.width == to.width) return from.slots;
  Slots words = PackIntoWords(out, from);
  if (to.width >= 32) return words;
  const Slot mask = out.Constant((1u << to.width) - 1);
  Slots parts;
  for (uint32_t bit = 0; bit < words.size() * 32 && std::ssize(parts) < to.lanes();
       bit += to.width) {
    const Slot moved = out.Word(Op::OpShiftRightLogical, words[bit / 32], out.Constant(bit % 32));
    parts.push_back(out.Word(Op::OpBitwiseAnd, moved, mask));
  }
  return parts;
}

}  // namespace spvfold::verify
