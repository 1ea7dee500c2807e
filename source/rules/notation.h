// The words that rules are written with. See docs/adding-a-rule.md.
#pragma once

#include "rules/pattern.h"

namespace spvfold::rules::notation {

using enum Op;

// The first statement of a rule. The replacement is a pattern, or a Statement::Compute.
constexpr Statement Rewrite(std::string_view name, std::string_view summary, ir::Permissions needs,
                            const Pattern& from, const Pattern& to) {
  return {.name = name, .summary = summary, .needs = needs, .pattern = from, .replacement = to};
}
constexpr Statement Rewrite(std::string_view name, std::string_view summary, ir::Permissions needs,
                            const Pattern& from, ir::Id (&to)(Builder&, const Match&)) {
  return {.name = name, .summary = summary, .needs = needs, .pattern = from, .compute = to};
}
// A further statement, with the same name and permissions.
constexpr Statement Also(const Pattern& from, const auto& to) {
  return Rewrite({}, {}, 0, from, to);
}

// A rule that looks at the operands itself, and needs no permission.
constexpr Statement Algorithm(std::string_view name, std::string_view summary, const Pattern& ops,
                              Statement::Function function) {
  return {.name = name, .summary = summary, .pattern = ops, .function = function};
}

inline constexpr ir::Permissions kExact = 0;
inline constexpr ir::Permissions kAnyIdentity =
    ir::kFiniteUnsigned | ir::kAllowTransform | ir::kNoFlush;

inline constexpr Variable x{1}, y{2}, z{3}, w{4}, p{5}, c{6, true}, d{7, true}, e{8, true};

// With both operands constant the evaluator has declined, so the result is undefined.
inline bool AtRunTime(const Match& m) { return !m[x].constant(); }

constexpr Pattern Is(Op op) { return Pattern(Term{.kind = Term::Kind::kInstruction, .op = op}); }
// A pattern has at most one AnyOf, and `Same` is the opcode that it matched.
inline constexpr Pattern Same(Term{Term::Kind::kChosen});
constexpr Pattern AnyOf(auto... ops) {
  Pattern any = Same;
  any.choices = {ops...};
  return any;
}
constexpr Pattern Named(Variable name, Pattern pattern) {
  pattern.terms[0].variable = name.index;
  return pattern;
}
constexpr Pattern Exactly(double number) {
  return Pattern(Term{.kind = Term::Kind::kExactNumber, .number = number});
}

inline constexpr Pattern Splat(Term{Term::Kind::kSplat}), Each(Term{Term::Kind::kEach});
inline constexpr Pattern kTrue(Term{.kind = Term::Kind::kTruth, .number = 1});
inline constexpr Pattern kFalse(Term{Term::Kind::kTruth});
inline constexpr Pattern kUndefined = Is(OpUndef), kNoOperand = Is(OpNop);

// clang-format off
inline constexpr Pattern
    VectorTimesMatrix = Is(OpVectorTimesMatrix), MatrixTimesVector = Is(OpMatrixTimesVector),
    Transpose = Is(OpTranspose), VectorTimesScalar = Is(OpVectorTimesScalar),
    FNegate = Is(OpFNegate), FAdd = Is(OpFAdd), FSub = Is(OpFSub), FMul = Is(OpFMul),
    FDiv = Is(OpFDiv), FAbs = Is(GlslFAbs), FMix = Is(GlslFMix), Step = Is(GlslStep),
    Pow = Is(GlslPow), FConvert = Is(OpFConvert), FOrdLessThan = Is(OpFOrdLessThan),
    SNegate = Is(OpSNegate), IAdd = Is(OpIAdd), ISub = Is(OpISub), IMul = Is(OpIMul),
    UDiv = Is(OpUDiv), UMod = Is(OpUMod), BitwiseAnd = Is(OpBitwiseAnd),
    BitwiseOr = Is(OpBitwiseOr), ShiftRightLogical = Is(OpShiftRightLogical),
    UConvert = Is(OpUConvert), SConvert = Is(OpSConvert), Bitcast = Is(OpBitcast),
    BitwiseXor = Is(OpBitwiseXor), Not = Is(OpNot), FMin = Is(GlslFMin), FMax = Is(GlslFMax),
    Sqrt = Is(GlslSqrt), Floor = Is(GlslFloor), Length = Is(GlslLength),
    LogicalNot = Is(OpLogicalNot), LogicalAnd = Is(OpLogicalAnd), LogicalOr = Is(OpLogicalOr),
    LogicalEqual = Is(OpLogicalEqual), LogicalNotEqual = Is(OpLogicalNotEqual),
    Select = Is(OpSelect), CompositeExtract = Is(OpCompositeExtract);
// clang-format on

}  // namespace spvfold::rules::notation
