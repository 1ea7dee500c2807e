// Each lane is spelled by itself. What lanes have in common is shared when the preshader is folded.

#include "preshader/formulas.h"

#include <bit>
#include <numbers>

#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::preshader {

using enum Op;
using enum Kind;
using ir::Id;

Kind Formulas::KindOf(eval::Shape shape) {
  return shape.kind == eval::Kind::kFloat ? kFloat : shape.kind == eval::Kind::kInt ? kWord : kBool;
}

Id Formulas::Type(Kind kind) const {
  return kind == kFloat  ? MakeType(module_, OpTypeFloat, {}, {32})
         : kind == kWord ? IndexType(module_)
                         : BoolType(module_);
}

Id Formulas::Constant(Kind kind, uint64_t bits) const {
  return SplatConstant(module_, Type(kind), bits);
}

Id Formulas::Float(float value) const { return Constant(kFloat, std::bit_cast<uint32_t>(value)); }

Id Formulas::Emit(Op op, Id type, std::initializer_list<Id> operands) {
  return nodes.emplace_back(module_.Add(op, type, operands));
}

Id Formulas::Convert(Id value, Kind kind) {
  const Kind own = KindOf(module_.type_of(value).shape);
  if (own == kind) return value;
  return own == kBool ? Select(value, Constant(kind, 1), Constant(kind, 0))
                      : Emit(OpBitcast, kind, {value});
}

Lanes Formulas::Apply(Op op, eval::Shape shape, std::span<const Lanes> operands) {
  Lanes result{shape};
  for (int lane = 0; lane < shape.lanes(); ++lane)
    result.ids.push_back(Lane(op, shape, operands, lane));
  return result;
}

Id Formulas::Lane(Op op, eval::Shape shape, std::span<const Lanes> operands, size_t lane) {
  const Lanes& a = operands[0];
  const Lanes& b = operands[std::min<size_t>(1, operands.size() - 1)];
  const Lanes& c = operands.back();
  const unsigned all = (1U << a.shape.rows) - 1;
  switch (op) {
    case OpDot:
    case OpVectorTimesMatrix:
      return Product(a, b, 1, lane);
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
    case OpOuterProduct:
      return Product(a, b, shape.rows, lane);
    case GlslCross: {
      const size_t next = (lane + 1) % 3;
      const size_t last = (lane + 2) % 3;
      const Id forward = Mul(a[next], b[last]);
      return Sub(forward, Mul(a[last], b[next]));
    }
    case GlslLength:
      return a.size() == 1 ? Call(GlslFAbs, a[0]) : Call(GlslSqrt, Dot(a, a));
    case GlslDistance: {
      const Lanes difference = Apply(OpFSub, a.shape, operands);
      return Lane(GlslLength, shape, {&difference, 1}, 0);
    }
    case GlslNormalize:
      return Div(a[lane], Lane(GlslLength, shape, operands, 0));
    case GlslFaceForward: {
      const Id opposite = Call(OpFNegate, a[lane]);
      const Id facing = Dot(c, b);
      return Select(Less(facing, Float(0)), a[lane], opposite);
    }
    case GlslReflect: {
      const Id along = Dot(b, a);
      return Sub(a[lane], Mul(Add(along, along), b[lane]));
    }
    case GlslRefract: {
      const Id zero = Float(0);
      const Id one = Float(1);
      const Id along = Dot(b, a);
      const Id across = Sub(one, Mul(along, along));
      const Id k = Sub(one, Mul(Mul(c[0], c[0]), across));
      const Id root = Call(GlslSqrt, k);
      const Id bent = Mul(Add(Mul(c[0], along), root), b[lane]);
      const Id ray = Sub(Mul(c[0], a[lane]), bent);
      return Select(Less(k, zero), zero, ray);
    }
    case GlslDeterminant:
      return Minor(a, all, all);
    case GlslMatrixInverse: {
      const size_t row = lane % shape.rows;
      const size_t column = lane / shape.rows;
      const Id minor = Minor(a, all & ~(1U << column), all & ~(1U << row));
      const Id cofactor = (row + column) % 2 == 0 ? minor : Call(OpFNegate, minor);
      return Div(cofactor, Minor(a, all, all));
    }
    case OpAny:
    case OpAll:
    case OpVectorExtractDynamic: {
      Id value = a[0];
      for (size_t i = 1; i < a.size(); ++i) {
        value = op == OpVectorExtractDynamic
                    ? Select(Emit(OpIEqual, kBool, {b[0], Constant(kWord, i)}), a[i], value)
                    : Emit(op == OpAny ? OpLogicalOr : OpLogicalAnd, kBool, {value, a[i]});
      }
      return value;
    }
    default:
      return Lanewise(op, KindOf(shape), a[lane], b[lane], c[lane]);
  }
}

// Of the product of `a`, taken to have so many rows, and `b`.
Id Formulas::Product(const Lanes& a, const Lanes& b, size_t rows, size_t lane) {
  const size_t inner = a.size() / rows;
  const Id zero = Float(0);
  Id sum;
  for (size_t k = 0; k < inner; ++k) {
    const Id x = a[k * rows + lane % rows];
    const Id y = b[lane / rows * inner + k];
    // The algebra fills matrices with zeros, which must not carry a NaN to another lane.
    if (x != zero && y != zero) sum = sum ? Add(sum, Mul(x, y)) : Mul(x, y);
  }
  return sum ? sum : zero;
}

// The determinant of those rows and columns, expanded along the first column.
Id Formulas::Minor(const Lanes& matrix, unsigned rows, unsigned columns) {
  if (rows == 0 || columns == 0) return Float(1);
  const unsigned others = columns & (columns - 1);
  Id sum;
  for (unsigned rest = rows, i = 0; rest != 0; rest &= rest - 1, ++i) {
    const int row = std::countr_zero(rest);
    const Id entry = matrix[std::countr_zero(columns) * matrix.shape.rows + row];
    const Id term = others == 0 ? entry : Mul(entry, Minor(matrix, rows & ~(1U << row), others));
    sum = i == 0 ? term : i % 2 == 0 ? Add(sum, term) : Sub(sum, term);
  }
  return sum;
}

// The shader may have guarded a division that would trap.
Id Formulas::Divide(Op op, Id a, Id b) {
  const Id zero = Constant(kWord, 0);
  const auto equals = [&](Id value, uint32_t bits) {
    return Emit(OpIEqual, kBool, {value, Constant(kWord, bits)});
  };
  Id traps = equals(b, 0);
  if (op != OpUDiv && op != OpUMod) {
    const Id overflows = Emit(OpLogicalAnd, kBool, {equals(a, 1U << 31), equals(b, ~0U)});
    traps = Emit(OpLogicalOr, kBool, {traps, overflows});
  }
  const Id divisor = Select(traps, Constant(kWord, 1), b);
  const Id result = Emit(op == OpSMod ? OpSRem : op, kWord, {a, divisor});
  if (op != OpSMod) return result;
  const Id unlike = Emit(OpSLessThan, kBool, {Emit(OpBitwiseXor, kWord, {result, divisor}), zero});
  const Id wraps = Emit(OpLogicalAnd, kBool, {unlike, Emit(OpINotEqual, kBool, {result, zero})});
  return Select(wraps, Emit(OpIAdd, kWord, {result, divisor}), result);
}

Id Formulas::Lanewise(Op op, Kind kind, Id a, Id b, Id c) {
  const auto clamp = [&](Op min, Op max) { return Emit(min, kind, {Emit(max, kind, {a, b}), c}); };
  const Id zero = Float(0);
  const Id one = Float(1);
  switch (op) {
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar:
      return Mul(a, b);
    case OpBitcast:
      return Convert(a, kind);
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSRem:
    case OpSMod:
      return Divide(op, a, b);
    case OpFMod:
    case OpFRem:
      return Sub(a, Mul(b, Call(op == OpFMod ? GlslFloor : GlslTrunc, Div(a, b))));
    case GlslRadians:
      return Mul(a, Float(std::numbers::pi / 180));
    case GlslDegrees:
      return Mul(a, Float(180 / std::numbers::pi));
    case GlslFClamp:
      return clamp(GlslFMin, GlslFMax);
    case GlslNClamp:
      return clamp(GlslNMin, GlslNMax);
    case GlslUClamp:
      return clamp(GlslUMin, GlslUMax);
    case GlslSClamp:
      return clamp(GlslSMin, GlslSMax);
    case GlslFma:
      return Add(Mul(a, b), c);
    case GlslFMix: {
      const Id first = Mul(a, Sub(one, c));
      return Add(first, Mul(b, c));
    }
    case GlslStep:
      return Select(Less(b, a), zero, one);
    case GlslSmoothStep: {
      const Id width = Sub(b, a);
      const Id t = Lanewise(GlslNClamp, kind, Div(Sub(c, a), width), zero, one);
      const Id square = Mul(t, t);
      const Id twice = Add(t, t);
      return Mul(square, Sub(Float(3), twice));
    }
    default: {
      const Operation* const operation = FindOperation(op, kind);
      const size_t arity = operation != nullptr ? operation->kinds.size() - 1 : 1;
      return arity == 1   ? Emit(op, kind, {a})
             : arity == 2 ? Emit(op, kind, {a, b})
                          : Emit(op, kind, {a, b, c});
    }
  }
}

}  // namespace spvfold::preshader
