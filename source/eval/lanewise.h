// Turns a function of single lanes into an Operation.
//
// The function's own types say which shapes are valid, and how lanes are read and written:
//
//   double, FloatBits   the operation's one IEEE float type
//   Int; Int128         its one integer type, as an operand; as a result
//   AnyInt, ScalarInt   an integer of any width; the same, with one lane that serves all
//   AnyFloat            a float of any format, exempt from NotNaN and NotInf
//   Exponent            a result with at least 16 bits
//   bool
//
// A result may be a std::pair of these, and may be Folded. A first parameter of type const Float&,
// const Integer& or const Target& receives the arithmetic of the result's type.
#pragma once

#include <utility>

#include "eval/arithmetic.h"
#include "eval/operation.h"

namespace spvfold::eval {

struct AnyInt : Int {};
struct ScalarInt : Int {};
struct Exponent {
  int value;
};
// For operations on the sign, which keep the payload of a NaN.
struct FloatBits {
  uint64_t bits;
  Format format;
};
struct AnyFloat {
  double value;
  Kind kind;
};
// What a conversion converts to.
struct Target {
  const Context& context;
  Shape shape;
};

namespace lanewise {

enum class Role : uint8_t { kBool, kInt, kAnyInt, kScalarInt, kExponent, kFloat, kAnyFloat };

// `roles` lists the results, then the operands.
bool Fits(std::span<const Role> roles, size_t result_count, Operands operands, Results results);

template <typename T>
consteval Role RoleOf() {
  if (std::is_same_v<T, bool>) return Role::kBool;
  if (std::is_same_v<T, Int> || std::is_same_v<T, Int128>) return Role::kInt;
  if (std::is_same_v<T, AnyInt>) return Role::kAnyInt;
  if (std::is_same_v<T, ScalarInt>) return Role::kScalarInt;
  if (std::is_same_v<T, Exponent>) return Role::kExponent;
  return std::is_same_v<T, AnyFloat> ? Role::kAnyFloat : Role::kFloat;
}

template <typename R, typename... A>
struct Signature {
  static constexpr size_t kResults = 1;
  static constexpr Role kRoles[] = {RoleOf<R>(), RoleOf<A>()...};
};
template <typename R, typename S, typename... A>
struct Signature<std::pair<R, S>, A...> {
  static constexpr size_t kResults = 2;
  static constexpr Role kRoles[] = {RoleOf<R>(), RoleOf<S>(), RoleOf<A>()...};
};
template <typename R, typename... A>
struct Signature<Folded<R>, A...> : Signature<R, A...> {};

template <typename T>
T Read(const Value& value, int lane) {
  const Shape shape = value.shape;
  const uint64_t bits = LaneBits(value, std::is_same_v<T, ScalarInt> ? 0 : lane);
  if constexpr (std::is_same_v<T, bool>) {
    return bits != 0;
  } else if constexpr (std::is_same_v<T, double>) {
    return Decode(bits, IeeeFormat(shape.width));
  } else if constexpr (std::is_same_v<T, FloatBits>) {
    return {bits, IeeeFormat(shape.width)};
  } else if constexpr (std::is_same_v<T, AnyFloat>) {
    return {Decode(bits, FormatOf(shape)), shape.kind};
  } else {
    return T{Int{bits, shape.width}};
  }
}

// Writes one lane of a result.
struct Writer {
  const Context& context;
  Operands operands;
  Value* result;
  int lane;

  Outcome Store(uint64_t bits) const {
    result->lanes[lane] = bits & LowBits(result->shape.width);
    return Outcome::kDone;
  }
  Outcome Write(bool x) const { return Store(x ? 1 : 0); }
  Outcome Write(Int128 x) const { return Store(static_cast<uint64_t>(x)); }
  Outcome Write(Exponent x) const { return Write(Int128{x.value}); }
  Outcome Write(double x) const;
  Outcome Write(FloatBits x) const;
  Outcome Write(AnyFloat x) const;

  template <typename R, typename S>
  Outcome Write(const std::pair<R, S>& x) const {
    const Outcome first = Write(x.first);
    if (first != Outcome::kDone) return first;
    return Writer{context, operands, result + 1, lane}.Write(x.second);
  }
  template <typename R>
  Outcome Write(const Folded<R>& x) const {
    return x.outcome == Outcome::kDone ? Write(x.value) : x.outcome;
  }
};

template <typename R, typename... A, typename Call, size_t... kIndex>
Outcome ForEachLane(const Context& context, Operands operands, Results results, Call call,
                    std::index_sequence<kIndex...> /*unused*/) {
  using Types = Signature<R, A...>;
  if (!Fits(Types::kRoles, Types::kResults, operands, results)) return Outcome::kUnsupported;
  for (int lane = 0; lane < results[0].shape.rows; ++lane) {
    const Writer writer{context, operands, results.data(), lane};
    const Outcome outcome = writer.Write(call(Read<A>(operands[kIndex], lane)...));
    if (outcome != Outcome::kDone) return outcome;
  }
  return Outcome::kDone;
}

// Not inlined, so that all functions of one signature share one loop.
template <typename R, typename... A>
[[gnu::noinline]] Outcome Map(const Context& context, Operands operands, Results results,
                              R (*function)(A...)) {
  return ForEachLane<R, A...>(context, operands, results, function,
                              std::index_sequence_for<A...>{});
}

template <typename R, typename Arithmetic, typename... A>
[[gnu::noinline]] Outcome Map(const Context& context, Operands operands, Results results,
                              R (*function)(const Arithmetic&, A...)) {
  const auto call = [&](A... lanes) {
    return function(Arithmetic{context, results[0].shape}, lanes...);
  };
  return ForEachLane<R, A...>(context, operands, results, call, std::index_sequence_for<A...>{});
}

}  // namespace lanewise

template <auto kFunction>
Outcome MapLanes(const Context& context, Operands operands, Results results) {
  return lanewise::Map(context, operands, results, kFunction);
}

template <auto kFunction>
constexpr Operation Lanewise(std::string_view name, Op op) {
  return {name, op, true, MapLanes<kFunction>};
}

}  // namespace spvfold::eval
