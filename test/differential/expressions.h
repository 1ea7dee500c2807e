// The types, variables and expressions of generated shaders.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

namespace spvfold::test {

// The standard's distributions differ between libraries, and a seed must name one shader.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int Below(size_t count) { return static_cast<int>(engine_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }
  const char* Pick(std::initializer_list<const char*> list) {
    return list.begin()[Below(list.size())];
  }

 private:
  std::mt19937_64 engine_;
};

enum class Base { kBool, kInt, kUint, kFloat, kInner, kOuter };

struct GlslType {
  Base base = Base::kInt;
  int rows = 1;
  int columns = 1;
  int length = 0;  // Of an array.

  bool operator==(const GlslType&) const = default;
  bool is_aggregate() const { return length != 0 || base >= Base::kInner; }
  bool is_scalar() const { return !is_aggregate() && rows == 1; }
  std::string name() const;
  // Each member, element, column or lane, with the text that selects it.
  std::vector<std::pair<std::string, GlslType>> parts() const;
};

inline constexpr GlslType kBool{Base::kBool};
inline constexpr GlslType kInt{Base::kInt};
inline constexpr GlslType kUint{Base::kUint};
inline constexpr GlslType kFloat{Base::kFloat};

struct Variable {
  std::string name;
  GlslType type;
  bool writable = true;
};

struct Callee {
  std::string name;
  std::optional<GlslType> result;
  std::vector<Variable> parameters;  // The writable ones are out or inout.
  int cost = 0;
};

class Expressions {
 public:
  Expressions(Dice& dice, bool whole_floats) : dice_(dice), whole_floats_(whole_floats) {}

  std::vector<Variable> variables;  // Those in scope.
  std::vector<Callee> callees;
  int repeats = 1;  // How often, at most, the code being written runs in one call of its function.
  int cost = 0;     // Statements that the function runs, at most.

  GlslType AnyType();
  std::string Literal(GlslType type);
  std::string Any(GlslType type, int depth);
  // A value that may be stored: floats cannot grow without bound.
  std::string Bounded(GlslType type, int depth);
  // A part of a variable in scope.
  std::optional<std::string> Place(GlslType type, bool writable, int depth);
  std::optional<std::string> Call(const Callee& callee, int depth);

  // Replaces each $T, $S, $B, $I, $U, $F and $V by an expression of `type`, of its scalar, of bool,
  // int, uint, float or a bool vector; $L by a bounded `type`, $K by a variable or literal, and $N
  // by the type's name.
  std::string Fill(std::string_view pattern, GlslType type, int depth);

 private:
  std::string ScalarLiteral(Base base);
  std::string Leaf(GlslType type, int depth);
  std::string Index(int count, int depth);
  std::string Swizzle(int from, int count, bool distinct);
  std::string Descend(GlslType from, GlslType to, bool writable, int depth);
  std::string Construct(GlslType type, int depth);
  std::optional<std::string> CallReturning(GlslType type, int depth);
  std::string PartOfValue(GlslType type, int depth);
  std::string Boolean(GlslType type, int depth);
  std::string Integer(GlslType type, int depth);
  std::string Floating(GlslType type, int depth);
  std::string Product(GlslType type, int depth);

  Dice& dice_;
  bool whole_floats_;
};

}  // namespace spvfold::test
