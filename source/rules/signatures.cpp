#include "rules/signatures.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/types.h"

namespace spvfold::rules {
namespace {

// A scheme has four letters for the result and for each operand, and `|` between alternatives.
//   kind:    f, b, i; u and s are unsigned and signed integers; t is any one of the first three
//   width:   w; h is w if that is 16 or 32; x is another, y one that differs from w; 2, 4, 8 bytes
//   rows:    n is 1 to 4, and v is n if that is not 1; m and k are 2 to 4; or a digit
//   columns: likewise; p and e mark the two kinds of pairs
struct Scheme {
  std::string_view text;
  std::vector<Op> ops;
};

std::vector<Scheme> Schemes() {
  using enum Op;
  // clang-format off
  return {
    {"fwn1 fwn1", {OpFNegate, GlslRound, GlslRoundEven, GlslTrunc, GlslFAbs, GlslFSign, GlslFloor,
                   GlslCeil, GlslFract, GlslSqrt, GlslInverseSqrt, GlslNormalize}},
    {"fwn1 fwn1 fwn1", {OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem, OpFMod, GlslFMin, GlslFMax, GlslNMin,
                        GlslNMax, GlslStep, GlslReflect}},
    {"fwn1 fwn1 fwn1 fwn1", {GlslFClamp, GlslNClamp, GlslFMix, GlslSmoothStep, GlslFma, OpFmaKHR,
                             GlslFaceForward}},
    {"fhn1 fhn1", {GlslRadians, GlslDegrees, GlslSin, GlslCos, GlslTan, GlslAsin, GlslAcos, GlslAtan,
                   GlslSinh, GlslCosh, GlslTanh, GlslAsinh, GlslAcosh, GlslAtanh, GlslExp, GlslLog,
                   GlslExp2, GlslLog2}},
    {"fhn1 fhn1 fhn1", {GlslAtan2, GlslPow}},
    {"fwn1 fwn1 ixn1", {GlslLdexp}},
    {"fwnp fwn1", {GlslModfStruct}},
    {"fwne fwn1", {GlslFrexpStruct}},
    {"fw11 fwn1", {GlslLength}},
    {"fw11 fwn1 fwn1", {GlslDistance}},
    {"fw31 fw31 fw31", {GlslCross}},
    {"fwn1 fwn1 fwn1 fw11", {GlslRefract}},
    {"fw11 fwv1 fwv1", {OpDot}},
    {"fwv1 fwv1 fw11", {OpVectorTimesScalar}},
    {"fwvm fwvm fw11", {OpMatrixTimesScalar}},
    {"fwm1 fwv1 fwvm", {OpVectorTimesMatrix}},
    {"fwv1 fwvm fwm1", {OpMatrixTimesVector}},
    {"fwvk fwvm fwmk", {OpMatrixTimesMatrix}},
    {"fwvm fwv1 fwm1", {OpOuterProduct}},
    {"fwmv fwvm", {OpTranspose}},
    {"fw11 fwvv", {GlslDeterminant}},
    {"fwvv fwvv", {GlslMatrixInverse}},

    {"iwn1 iwn1", {OpNot, GlslSAbs, GlslSSign, GlslFindILsb}},
    {"swn1 swn1", {OpSNegate}},
    {"iwn1 iwn1 iwn1", {OpIAdd, OpISub, OpIMul, OpSDiv, OpSRem, OpSMod, OpBitwiseOr, OpBitwiseXor,
                        OpBitwiseAnd, GlslUMin, GlslSMin, GlslUMax, GlslSMax}},
    {"uwn1 uwn1 uwn1", {OpUDiv, OpUMod}},
    {"iwn1 iwn1 iwn1 iwn1", {GlslUClamp, GlslSClamp}},
    {"iwn1 iwn1 ixn1", {OpShiftRightLogical, OpShiftRightArithmetic, OpShiftLeftLogical}},
    {"uwnp uwn1 uwn1", {OpIAddCarry, OpISubBorrow, OpUMulExtended}},
    {"iwnp iwn1 iwn1", {OpSMulExtended}},
    {"i4n1 i4n1", {OpBitReverse, OpBitCount, GlslFindSMsb, GlslFindUMsb}},
    {"i4n1 i4n1 ix11 ix11", {OpBitFieldSExtract, OpBitFieldUExtract}},
    {"i4n1 i4n1 i4n1 ix11 ix11", {OpBitFieldInsert}},
    {"ix11 iwv1 iwv1", {OpSDot, OpUDot, OpSUDot}},
    {"ix11 iwv1 iwv1 ix11", {OpSDotAccSat, OpUDotAccSat, OpSUDotAccSat}},

    {"b1n1 b1n1", {OpLogicalNot}},
    {"b1n1 b1n1 b1n1", {OpLogicalEqual, OpLogicalNotEqual, OpLogicalOr, OpLogicalAnd}},
    {"b111 b1v1", {OpAny, OpAll}},
    {"b1n1 fwn1", {OpIsNan, OpIsInf}},
    {"b1n1 iwn1 iwn1", {OpIEqual, OpINotEqual, OpUGreaterThan, OpSGreaterThan, OpUGreaterThanEqual,
                        OpSGreaterThanEqual, OpULessThan, OpSLessThan, OpULessThanEqual,
                        OpSLessThanEqual}},
    {"b1n1 fwn1 fwn1", {OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual, OpFOrdLessThan,
                        OpFUnordLessThan, OpFOrdGreaterThan, OpFUnordGreaterThan,
                        OpFOrdLessThanEqual, OpFUnordLessThanEqual, OpFOrdGreaterThanEqual,
                        OpFUnordGreaterThanEqual}},
    {"twn1 b1n1 twn1 twn1|twv1 b111 twv1 twv1", {OpSelect}},

    {"uxn1 fwn1", {OpConvertFToU}},
    {"sxn1 fwn1", {OpConvertFToS}},
    {"fxn1 iwn1", {OpConvertSToF, OpConvertUToF}},
    {"uyn1 iwn1", {OpUConvert}},
    {"iyn1 iwn1", {OpSConvert}},
    {"fyn1 fwn1", {OpFConvert}},
    {"f4n1 f4n1", {OpQuantizeToF16}},
    {"iwn1 fwn1|fwn1 iwn1|iwn1 iwn1|i411 f221|f221 i411|i811 i421|i421 i811", {OpBitcast}},
    {"u411 f441", {GlslPackSnorm4x8, GlslPackUnorm4x8}},
    {"u411 f421", {GlslPackSnorm2x16, GlslPackUnorm2x16, GlslPackHalf2x16}},
    {"f811 i421", {GlslPackDouble2x32}},
    {"f441 i411", {GlslUnpackSnorm4x8, GlslUnpackUnorm4x8}},
    {"f421 i411", {GlslUnpackSnorm2x16, GlslUnpackUnorm2x16, GlslUnpackHalf2x16}},
    {"u421 f811", {GlslUnpackDouble2x32}},

    {"tw11 twv1|fwv1 fwvm|iwn1 iwnp|fwn1 fwnp|fwn1 fwne|s4n1 fwne", {OpCompositeExtract}},
    {"twv1 tw11 twv1|fwvm fwv1 fwvm", {OpCompositeInsert}},
    {"twv1 twm1 twk1", {OpVectorShuffle}},
    {"tw11 twv1 ix11", {OpVectorExtractDynamic}},
    {"twv1 twv1 tw11 ix11", {OpVectorInsertDynamic}},
    {"tw21 tw11 tw11|tw31 tw11 tw11 tw11|tw41 tw11 tw11 tw11 tw11|tw31 tw21 tw11|tw31 tw11 tw21|"
     "tw41 tw31 tw11|tw41 tw11 tw31|tw41 tw21 tw21|tw41 tw21 tw11 tw11|tw41 tw11 tw21 tw11|"
     "tw41 tw11 tw11 tw21|fwv2 fwv1 fwv1|fwv3 fwv1 fwv1 fwv1|fwv4 fwv1 fwv1 fwv1 fwv1",
     {OpCompositeConstruct}},
  };
  // clang-format on
}

// What the letters stand for.
struct Letters {
  char t;
  uint8_t w, x, n, m, k;
};

std::optional<eval::Shape> ShapeOfLetters(std::string_view slot, const Letters& l) {
  const char kind = slot[0] == 't' ? l.t : slot[0];
  const auto count = [&](char letter) -> uint8_t {
    if (letter == 'p' || letter == 'e') return letter == 'p' ? kEqualPair : kExponentPair;
    if (letter == 'n' || letter == 'v') return l.n;
    return letter == 'm' ? l.m : letter == 'k' ? l.k : letter - '0';
  };
  const uint8_t width = slot[1] == 'w' || slot[1] == 'h'   ? l.w
                        : slot[1] == 'x' || slot[1] == 'y' ? l.x
                                                           : 8 * (slot[1] - '0');
  if ((kind == 'f' && width == 8) || (slot[1] == 'h' && width == 64) ||
      (slot[1] == 'y' && width == l.w) || (slot.find('v') != slot.npos && l.n == 1))
    return std::nullopt;
  if (kind == 'b') return eval::Shape{eval::Kind::kBool, 1, count(slot[2]), 1};
  return eval::Shape{kind == 'f' ? eval::Kind::kFloat : eval::Kind::kInt, width, count(slot[2]),
                     count(slot[3])};
}

void AddSignature(std::string_view scheme, const Letters& letters, std::vector<Signature>& all) {
  using enum Signature::Sign;
  Signature signature{.sign = scheme[0] == 'u' ? kUnsigned : scheme[0] == 's' ? kSigned : kAny};
  for (size_t at = 0; at < scheme.size(); at += 5) {
    const std::optional<eval::Shape> shape = ShapeOfLetters(scheme.substr(at, 4), letters);
    if (!shape) return;
    if (shape->kind == eval::Kind::kInt && scheme.substr(at, 2) == scheme.substr(0, 2))
      signature.tied |= 1 << signature.shapes.size();
    signature.shapes.push_back(*shape);
  }
  all.push_back(std::move(signature));
}

void AddSignatures(std::string_view scheme, std::vector<Signature>& all) {
  // Of a letter that the scheme lacks, one value will do.
  const auto values = [&](std::string_view names, std::vector<uint8_t> list) {
    list.resize(scheme.find_first_of(names) != scheme.npos ? list.size() : 1);
    return list;
  };
  const auto others = values("xy", {32, 16, 64, 8}), rows = values("nv", {1, 2, 3, 4});
  const auto columns = values("m", {2, 3, 4}), thirds = values("k", {2, 3, 4});
  for (const uint8_t w : values("wh", {32, 16, 64, 8}))
    for (const uint8_t t : values("t", {'f', 'i', 'b'}))
      for (const uint8_t x : others)
        for (const uint8_t n : rows)
          for (const uint8_t m : columns)
            for (const uint8_t k : thirds)
              if (t != 'b' || w == 32)
                AddSignature(scheme, {static_cast<char>(t), w, x, n, m, k}, all);
}

struct SignatureTable {
  SignatureTable() {
    for (const auto& [text, ops] : Schemes()) {
      for (const Op op : ops) {
        if (grammar::Info(op).known()) by_op[op] = lists.size();
      }
      lists.emplace_back();
      for (size_t at = 0, end = 0; end != text.npos; at = end + 1) {
        end = text.find('|', at);
        AddSignatures(text.substr(at, end - at), lists.back());
      }
    }
    for (const Op op : {Op::OpSelect, Op::OpTranspose}) {
      for (const Signature& signature : lists[by_op[op]]) {
        if (std::ranges::count(plain, signature.shapes[0]) == 0)
          plain.push_back(signature.shapes[0]);
      }
    }
  }

  static const SignatureTable& Get() {
    static const SignatureTable table;
    return table;
  }

  std::vector<std::vector<Signature>> lists;
  std::map<Op, size_t> by_op;
  std::vector<eval::Shape> plain;
};

bool LiteralCanBe(const Term& term, eval::Shape shape) {
  if (term.kind == Term::Kind::kTruth) return shape.kind == eval::Kind::kBool;
  return shape.kind == eval::Kind::kFloat ||
         (shape.kind == eval::Kind::kInt && term.kind == Term::Kind::kNumber &&
          FitsInteger(term.number, shape.width));
}

}  // namespace

eval::Shape PartOfPair(eval::Shape pair, uint32_t index) {
  if (pair.columns == kExponentPair && index == 1) return {eval::Kind::kInt, 32, pair.rows};
  return {pair.kind, pair.width, pair.rows};
}

ir::Id TypeOfShape(ir::Module& module, eval::Shape shape, bool is_signed) {
  if (IsPair(shape)) {
    const ir::Id first = TypeOfShape(module, PartOfPair(shape, 0), is_signed);
    const ir::Id second =
        TypeOfShape(module, PartOfPair(shape, 1), is_signed || shape.columns == kExponentPair);
    return MakeType(module, Op::OpTypeStruct, {first, second});
  }
  const ir::Id scalar = shape.kind == eval::Kind::kBool ? BoolType(module)
                        : shape.kind == eval::Kind::kInt
                            ? MakeType(module, Op::OpTypeInt, {}, {shape.width, is_signed})
                            : MakeType(module, Op::OpTypeFloat, {}, {shape.width});
  return MatrixType(module, VectorType(module, scalar, shape.rows), shape.columns);
}

std::vector<Op> PureInstructions() {
  std::vector<Op> ops;
  for (const auto& [op, list] : SignatureTable::Get().by_op) ops.push_back(op);
  return ops;
}

std::span<const Signature> SignaturesOf(Op op) {
  const SignatureTable& table = SignatureTable::Get();
  const auto found = table.by_op.find(op);
  if (found == table.by_op.end()) return {};
  return table.lists[found->second];
}

std::span<const eval::Shape> PlainShapes() { return SignatureTable::Get().plain; }

bool Fits(const Term& term, Op op, const Signature& signature) {
  const std::vector<eval::Shape>& shapes = signature.shapes;
  if (shapes.size() != term.arity + size_t{1}) return false;
  const std::vector<uint32_t> indices = term.Indices();
  if (op == Op::OpVectorShuffle) {
    return indices.size() == shapes[0].rows &&
           std::ranges::max(indices) < uint32_t{shapes[1].rows} + shapes[2].rows;
  }
  if (op != Op::OpCompositeExtract && op != Op::OpCompositeInsert) return indices.empty();
  const eval::Shape whole = shapes.back();
  if (indices.size() != 1) return false;
  if (IsPair(whole)) return indices[0] < 2 && PartOfPair(whole, indices[0]) == shapes[0];
  return indices[0] < (whole.columns > 1 ? whole.columns : whole.rows);
}

uint32_t ScalarBit(eval::Shape shape) {
  return shape.width / 8U << (shape.kind == eval::Kind::kFloat ? 4 : 0);
}

Op Typer::OpOf(int term) const {
  return pattern_.terms[term].kind == Term::Kind::kChosen ? chosen_ : pattern_.terms[term].op;
}

std::vector<int> Typer::OperandsOf(int term) const {
  std::vector<int> operands;
  for (int i = term + 1; i < pattern_.size; ++i) {
    if (pattern_.terms[i].parent == term) operands.push_back(i);
  }
  return operands;
}

bool Typer::CanBe(int term, eval::Shape shape) {
  const std::pair key(term, std::bit_cast<uint32_t>(shape));
  const auto found = known_.find(key);
  if (found != known_.end()) return found->second;
  const bool can = Decide(term, shape);
  return known_[key] = can;
}

bool Typer::CanHave(int term, const Signature& signature) {
  size_t slot = 0;
  return Fits(pattern_.terms[term], OpOf(term), signature) &&
         std::ranges::all_of(OperandsOf(term),
                             [&](int operand) { return CanBe(operand, signature.shapes[++slot]); });
}

bool Typer::Decide(int index, eval::Shape shape) {
  using enum Term::Kind;
  const Term& term = pattern_.terms[index];
  if ((ScalarBit(shape) & ~scalars_) != 0 || variables_[term.variable].value_or(shape) != shape)
    return false;
  if (term.kind == kInstruction || term.kind == kChosen) {
    // Ours may name an instruction that has no signatures, or leave its operands open.
    if (term.arity == 0 || SignaturesOf(OpOf(index)).empty()) return true;
    return std::ranges::any_of(SignaturesOf(OpOf(index)), [&](const Signature& signature) {
      return signature.shapes[0] == shape && CanHave(index, signature);
    });
  }
  if (IsPair(shape)) return false;
  if (term.kind == kAny || term.kind == kConstant) return true;
  if (term.kind != kSplat && term.kind != kEach) return LiteralCanBe(term, shape);
  return (shape.rows > 1 && shape.columns == 1 && CanBe(index + 1, shape.scalar())) ||
         (term.kind == kEach && CanBe(index + 1, shape));
}

}  // namespace spvfold::rules
