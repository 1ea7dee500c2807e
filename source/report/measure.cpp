#include "report/measure.h"

#include <string>
#include <unordered_map>

#include "grammar/grammar.h"
#include "report/dependence.h"

namespace spvfold::report {
namespace {

using Words = std::span<const uint32_t>;
using enum Op;

struct Size {
  uint64_t rows = 1;
  uint64_t columns = 1;
};

// GPUs take these into the instruction that uses the result.
bool IsFree(Op op) { return op == OpBitcast || op == OpSNegate || op == OpFNegate; }

uint64_t Cost(Op op, Size result, Size operand) {
  constexpr uint64_t kInverse[] = {0, 0, 8, 42, 140};
  constexpr uint64_t kDeterminant[] = {0, 0, 3, 14, 45};
  const uint64_t lanes = result.rows * result.columns;
  switch (op) {
    case OpDot:
      return 2 * operand.rows - 1;
    case OpVectorTimesMatrix:
      return lanes * (2 * operand.rows - 1);
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
      return lanes * (2 * operand.columns - 1);
    case GlslMatrixInverse:
      return operand.rows <= 4 ? kInverse[operand.rows] : 0;
    case GlslDeterminant:
      return operand.rows <= 4 ? kDeterminant[operand.rows] : 0;
    case GlslCross:
      return 9;
    case GlslLength:
      return 2 * operand.rows;
    case GlslDistance:
    case GlslNormalize:
      return 3 * operand.rows;
    case GlslReflect:
      return 4 * lanes;
    case GlslRefract:
      return 5 * lanes + 7;
    case GlslSmoothStep:
      return 9 * lanes;
    case GlslFaceForward:
    case GlslFMix:
      return 3 * lanes;
    case GlslFma:
    case GlslFClamp:
    case GlslNClamp:
    case GlslSClamp:
    case GlslUClamp:
      return 2 * lanes;
    default:
      return lanes;
  }
}

class Counter {
 public:
  void Visit(Words words) {
    const Op op = grammar::CoreOp(words[0] & 0xffff);
    const auto word = [&](size_t i) { return i < words.size() ? words[i] : 0; };
    if (op == OpTypeVector) sizes_[word(1)] = {word(3), 1};
    if (op == OpTypeMatrix) sizes_[word(1)] = {SizeOf(word(2)).rows, word(3)};
    if (op == OpExtInstImport && words.size() > 2) {
      sets_[word(1)] = grammar::ReadString(words.subspan(2));
    }
    if (grammar::Info(op).has_type && sizes_.contains(word(1))) sizes_[word(2)] = SizeOf(word(1));

    in_functions_ |= op == OpFunction;
    if (!in_functions_ || op == OpLine || op == OpNoLine) return;
    if (op != OpExtInst) return Count(op, word(1), word(3));
    const std::string& set = sets_[word(3)];
    if (set.find("DebugInfo") != std::string::npos) return;
    Count(set == "GLSL.std.450" ? grammar::ExtendedOp(kFirstGlslOp, word(4))
          : set == "OpenCL.std" ? grammar::ExtendedOp(kFirstClOp, word(4))
                                : op,
          word(1), word(5));
  }

  Measure measure;

 private:
  Size SizeOf(uint32_t id) const {
    const auto found = sizes_.find(id);
    return found != sizes_.end() ? found->second : Size{};
  }

  void Count(Op op, uint32_t type, uint32_t operand) {
    ++measure.instructions;
    if (!IsArithmetic(op) || IsFree(op)) return;
    measure.scalar_operations += Cost(op, SizeOf(type), SizeOf(operand));
  }

  std::unordered_map<uint32_t, Size> sizes_;  // Of vector and matrix types and values.
  std::unordered_map<uint32_t, std::string> sets_;
  bool in_functions_ = false;
};

}  // namespace

Measure MeasureModule(Words words) {
  Counter counter;
  for (size_t at = grammar::kHeaderWords; at < words.size(); at += words[at] >> 16) {
    counter.Visit(words.subspan(at, words[at] >> 16));
  }
  counter.measure.bytes = words.size_bytes();
  return counter.measure;
}

}  // namespace spvfold::report
