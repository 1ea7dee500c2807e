// The instruction-folding fixture. A case is one line: it is wrapped in a module at each width,
// folded by the real pass and validated, and the result is compared bit for bit.
//
//   OpFAdd %vec2 (1 2) [OpFNegate %vec2 %v2]    an instruction, with a nested one in brackets
//   Cross %vec3 %v3 %w3                         an instruction of GLSL.std.450
//   2  2u  -2i  true  #2              float, unsigned, signed and bool constants; a literal
//   (1 2)  ((1 2) (3 4))              a vector; a matrix, by columns
//   null:mat2x3  undef:vec3           of any type
//   %x %y %z  %v2 %v3 %w3 %v4  %m2    run-time floats, vectors and a matrix
//   %a %b %c  %s  %p %q  %st %arr     run-time unsigned, signed, bools, a struct, an array
//
// Types are %float %uint %int %bool, %vecN %uvecN %bvecN, %matCxR, %struct and %twin (a float and a
// vec2 each), %array (three floats), and %f64 and %u64 at any width.
#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>

namespace spvfold::test {

enum FoldFlag : unsigned {
  kNoContraction = 1 << 0,  // On every instruction.
  kPreserve = 1 << 1,       // SignedZeroInfNanPreserve.
  kFlush = 1 << 2,          // DenormFlushToZero.
  kTowardZero = 1 << 3,     // RoundingModeRTZ.
  kExactMode = 1 << 4,
  kOnly32 = 1 << 5,
};

inline constexpr const char* kUnchanged = nullptr;

struct FoldCase {
  const char* rule;  // Switching it off must change the result, unless that is kUnchanged.
  const char* instruction;
  const char* expected;
  unsigned flags = 0;
};

inline void PrintTo(const FoldCase& fold, std::ostream* out) { *out << fold.instruction; }

testing::AssertionResult Folds(const FoldCase& fold, int width);

class FoldTest : public testing::TestWithParam<FoldCase> {};

std::string CaseName(const testing::TestParamInfo<FoldCase>& info);

}  // namespace spvfold::test
