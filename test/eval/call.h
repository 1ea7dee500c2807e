// The arguments of one evaluation, and seeded random ones.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "eval/evaluate.h"

namespace spvfold::eval {

// Written apart from the evaluator's own formats, so that the two check each other.
struct Layout {
  int digits;
  int max_exponent;
  double largest;
};
Layout LayoutOf(Shape shape);
double ValueOf(uint64_t bits, Shape shape);

constexpr bool HoldsFloats(Shape shape) {
  return shape.kind != Kind::kBool && shape.kind != Kind::kInt;
}

struct Answer {
  Outcome outcome;
  std::vector<uint64_t> lanes;  // Of all results in turn; none unless kDone.

  bool operator==(const Answer&) const = default;
};

struct Call {
  Context context;
  std::vector<Value> operands;
  std::vector<Shape> results;

  Answer Evaluate(Op op) const;
  std::string Describe(Op op) const;
};

// A signature lists the operands, ">" and the results, as in "frc fc > fr". Each word is a type:
//
//   f g  an IEEE float      x y  a float of any format    s d h  binary32, binary64, bfloat16
//   i j  an integer         k    one as wide as f         w b    32 bits, a bool
//
// and then its rows and columns: a digit, or a letter that stands for one extent from 2 to 4 (n: up
// to 16; p: a power of two). A word without them has `lanes` lanes.
struct Signature {
  std::string_view text;
  bool everyday = false;  // Floats are finite and of moderate size.
};

std::vector<std::string> Words(Signature signature);

// Modes and decorations are random too.
Call RandomCall(Signature signature, std::mt19937_64& random, uint8_t lanes = 1);

}  // namespace spvfold::eval
