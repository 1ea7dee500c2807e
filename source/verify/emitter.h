// Appends steps to a program. After a failure every call is harmless and yields undefined values.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "verify/program.h"

namespace spvfold::verify {

using Slots = std::vector<Slot>;

inline constexpr eval::Shape kBoolShape{eval::Kind::kBool, 1};
inline constexpr eval::Shape kWordShape{eval::Kind::kInt, 32};
inline constexpr eval::Shape kFloatShape{eval::Kind::kFloat, 32};

inline uint32_t WordsOf(eval::Shape shape) { return shape.lanes() * (shape.width == 64 ? 2 : 1); }

// A scalar, vector or matrix in registers.
struct Numbers {
  eval::Shape shape;
  Slots slots;

  int lanes() const { return shape.lanes(); }
  // A scalar stands for each of its lanes. Undefined out of range.
  Numbers operator[](int lane) const;
  Numbers column(int index) const;
  Numbers row(int index) const;
  // Lengthens a vector. The first call decides the scalar type.
  void Append(const Numbers& more);
};

// What the instruction being lowered says about its arithmetic.
struct Decorations {
  std::optional<eval::Rounding> rounding;
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
  bool precise = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the implied comparison with 0.
  auto operator<=>(const Decorations&) const = default;
};

class Emitter {
 public:
  explicit Emitter(Program& program) : program_(program) {}

  // Records the first reason why the module cannot be modelled.
  void Fail(std::string reason);
  bool failed() const { return !failure_.empty(); }
  const std::string& failure() const { return failure_; }

  eval::Context& context() { return context_; }
  Decorations& decorations() { return decorations_; }
  // While set, operations are evaluated at once, as those on specialization constants must be.
  void set_evaluating(bool evaluating) { evaluating_ = evaluating; }

  // Counts towards the limit on a program's size.
  bool Spend(uint64_t work);
  Slot Allocate(uint32_t count = 1);
  Slots AllocateSlots(uint32_t count);
  void Emit(const Step& step);
  Slot EmitValue(Step step);
  void Copy(const Slots& to, const Slots& from);

  Slot Constant(uint32_t word);
  Numbers Constant(eval::Shape scalar, uint64_t bits);
  Numbers Float(eval::Shape like, double value);
  std::optional<uint32_t> Known(Slot slot) const;

  // The results, one after another.
  Slots Apply(Op op, std::span<const Numbers> operands, std::span<const eval::Shape> results);
  Numbers Convert(Op op, const Numbers& a, eval::Shape to_scalar);
  // The result is of the first operand's scalar type and as long as the longest operand.
  Numbers Map(Op op, std::initializer_list<Numbers> operands);
  Numbers Test(Op op, const Numbers& a, const Numbers& b);
  Slot Word(Op op, Slot a, Slot b);
  Slot Hash(Slot a, Slot b);
  Slot TestWords(Op op, Slot a, Slot b);
  Slot Select(Slot condition, Slot if_true, Slot if_false);
  Numbers Select(const Numbers& condition, const Numbers& if_true, const Numbers& if_false);
  // a[0] * b[0] + a[1] * b[1] + ..., or a[0] * b[0] - a[1] * b[1] - ...
  Numbers SumOfProducts(const Numbers& a, const Numbers& b, bool subtract = false);

  // A step of this kind for each 32-bit float.
  Numbers Through(Code code, Numbers numbers, uint32_t index = 0);
  // What follows may not run right after what went before.
  void ForgetProducts() { products_.clear(); }

  uint32_t FindRoutine(Op op, std::span<const eval::Shape> operands,
                       std::span<const eval::Shape> results);

 private:
  using RoutineKey = std::tuple<Op, std::array<uint32_t, 6>, Decorations>;

  Slots ApplyWhole(Op op, std::span<const Numbers> operands, std::span<const eval::Shape> results);
  Slots EvaluateNow(const Routine& routine, const Slots& operands);
  Routine MakeRoutine(Op op, std::span<const eval::Shape> operands,
                      std::span<const eval::Shape> results);
  bool HasDefaultModes() const;
  void EmitArithmetic(Op op, Step step, Slot a, Slot b);

  Program& program_;
  std::string failure_;
  uint64_t work_ = 0;
  eval::Context context_;
  Decorations decorations_;
  bool evaluating_ = false;
  std::unordered_map<uint32_t, Slot> constant_slots_;
  std::unordered_map<Slot, uint32_t> constant_words_;
  std::map<RoutineKey, uint32_t> routines_;
  std::map<Slot, Term> products_;  // Of 32-bit floats, in this block.
  bool summing_ = false;           // In SumOfProducts.
};

}  // namespace spvfold::verify
