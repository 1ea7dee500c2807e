#include "eval/call.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <sstream>

namespace spvfold::eval {
namespace {

using Random = std::mt19937_64;

template <typename T>
T Pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

int Between(Random& random, int low, int high) {
  return low + static_cast<int>(random() % (high - low + 1));
}

uint64_t RandomInteger(Random& random, int width) {
  const uint64_t top = uint64_t{1} << (width - 1);
  const uint64_t edge = Pick<uint64_t>(random, {0, top, uint64_t{1} << random() % width});
  const uint64_t shorter = random() >> random() % 64;
  return Pick<uint64_t>(random, {edge + Between(random, -1, 1), random() % (width + 2),
                                 random() % 8, -(random() % 8), shorter, -shorter, random()});
}

// Few digits make exact results and ties likely.
uint64_t EverydayFloat(Random& random, Shape shape) {
  const Layout layout = LayoutOf(shape);
  const int fraction_bits = layout.digits - 1;
  const uint64_t exponent = layout.max_exponent + Between(random, -3, 4);
  const int dropped = random() % 2 == 0 ? 0 : std::max(0, fraction_bits - Between(random, 0, 4));
  const uint64_t fraction = (random() & LowBits(fraction_bits)) >> dropped << dropped;
  const uint64_t sign = random() % 3 == 0 ? uint64_t{1} << (shape.width - 1) : 0;
  return random() % 16 == 0 ? sign : sign | exponent << fraction_bits | fraction;
}

uint64_t RandomFloat(Random& random, Shape shape) {
  const Layout layout = LayoutOf(shape);
  const int fraction_bits = layout.digits - 1;
  const uint64_t bias = layout.max_exponent;
  const uint64_t sign = random() << (shape.width - 1);
  const uint64_t edge = Pick<uint64_t>(random, {0, 1, bias - 1, bias, 2 * bias + 1})
                        << fraction_bits;
  const uint64_t fraction = random() & LowBits(fraction_bits);
  const uint64_t wide = (bias + Between(random, -30, 66)) << fraction_bits | fraction;
  return Pick<uint64_t>(
      random,
      {sign ^ edge, sign ^ (edge + Between(random, -2, 2)), sign | fraction, sign ^ wide, random(),
       EverydayFloat(random, shape), EverydayFloat(random, shape), EverydayFloat(random, shape)});
}

uint64_t RandomLane(Random& random, Shape shape, bool everyday) {
  if (!HoldsFloats(shape)) return shape.width == 1 ? random() : RandomInteger(random, shape.width);
  return everyday ? EverydayFloat(random, shape) : RandomFloat(random, shape);
}

// Gives each letter of a signature its meaning for one call.
class Binder {
 public:
  Binder(Random& random, uint8_t lanes) : random_(random), lanes_(lanes) {}

  Shape Bind(const std::string& word) {
    Shape shape = Type(word[0]);
    shape.rows = word.size() > 1 ? Extent(word[1]) : lanes_;
    shape.columns = word.size() > 2 ? Extent(word[2]) : 1;
    return shape;
  }

 private:
  Shape Type(char letter) {
    if (letter == 'k') return {Kind::kInt, Type('f').width};
    return types_.try_emplace(letter, NewType(letter)).first->second;
  }

  Shape NewType(char letter) {
    const Shape ieee{Kind::kFloat, Pick<uint8_t>(random_, {16, 32, 64})};
    const Shape bfloat{Kind::kBFloat16, 16};
    if (letter == 'f' || letter == 'g') return ieee;
    if (letter == 'x' || letter == 'y') {
      return Pick<Shape>(
          random_, {ieee, ieee, ieee, bfloat, {Kind::kFloat8E4M3, 8}, {Kind::kFloat8E5M2, 8}});
    }
    if (letter == 'i' || letter == 'j')
      return {Kind::kInt, Pick<uint8_t>(random_, {8, 16, 32, 64})};
    if (letter == 's') return {Kind::kFloat, 32};
    if (letter == 'd') return {Kind::kFloat, 64};
    if (letter == 'h') return bfloat;
    return letter == 'w' ? Shape{Kind::kInt, 32} : Shape{};
  }

  uint8_t Extent(char letter) {
    if (letter <= '9') return letter - '0';
    const int extent = letter == 'p'   ? 1 << Between(random_, 1, 4)
                       : letter == 'n' ? Pick(random_, {2, 3, 4, Between(random_, 2, 16)})
                                       : Between(random_, 2, 4);
    return extents_.try_emplace(letter, extent).first->second;
  }

  Random& random_;
  uint8_t lanes_;
  std::map<char, Shape> types_;
  std::map<char, uint8_t> extents_;
};

Context RandomContext(Random& random) {
  const auto rarely = [&] { return random() % 4 == 0; };
  const auto rounding = [&] { return static_cast<Rounding>(random() % 4); };
  Context context;
  for (FloatMode& mode : context.modes) {
    if (!rarely()) mode = {rounding(), rarely()};
  }
  if (random() % 8 == 0) context.rounding = rounding();
  for (bool* flag : {&context.opencl, &context.assume_not_nan, &context.assume_not_inf,
                     &context.saturated, &context.no_signed_wrap, &context.no_unsigned_wrap}) {
    *flag = rarely();
  }
  return context;
}

std::ostream& operator<<(std::ostream& out, Shape shape) {
  return out << "kind" << static_cast<int>(shape.kind) << ':' << +shape.width << 'x' << +shape.rows
             << 'x' << +shape.columns;
}

}  // namespace

Layout LayoutOf(Shape shape) {
  if (shape.kind == Kind::kFloat8E4M3) return {4, 7, 448};
  if (shape.kind == Kind::kFloat8E5M2) return {3, 15, 57344};
  if (shape.kind == Kind::kBFloat16) return {8, 127, 0x1.fep127};
  if (shape.width == 16) return {11, 15, 65504};
  if (shape.width == 32) return {24, 127, std::numeric_limits<float>::max()};
  return {53, 1023, std::numeric_limits<double>::max()};
}

double ValueOf(uint64_t bits, Shape shape) {
  const Layout layout = LayoutOf(shape);
  const int fraction_bits = layout.digits - 1;
  const auto fraction = static_cast<double>(bits & LowBits(fraction_bits));
  const auto exponent = static_cast<int>((bits & LowBits(shape.width - 1)) >> fraction_bits);
  double magnitude = std::ldexp(std::ldexp(fraction, -fraction_bits) + (exponent > 0 ? 1 : 0),
                                std::max(exponent, 1) - layout.max_exponent);
  if (magnitude > layout.largest) magnitude = fraction == 0 ? INFINITY : NAN;
  return std::copysign(magnitude, (bits >> (shape.width - 1) & 1) != 0 ? -1 : 1);
}

Answer Call::Evaluate(Op op) const {
  std::vector<Value> values(results.size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i].shape = results[i];
    values[i].lanes.fill(0xdeadbeefdeadbeef);
  }
  Answer answer{FindOperation(op)->evaluate(context, operands, values), {}};
  if (answer.outcome != Outcome::kDone) return answer;
  for (const Value& value : values) {
    for (int i = 0; i < value.shape.lanes(); ++i) answer.lanes.push_back(value.lanes.at(i));
  }
  return answer;
}

std::string Call::Describe(Op op) const {
  std::ostringstream out;
  out << FindOperation(op)->name << std::hexfloat;
  for (const Value& operand : operands) {
    out << " (" << operand.shape;
    for (int i = 0; i < std::min(operand.shape.lanes(), kMaxLanes); ++i) {
      if (HoldsFloats(operand.shape)) {
        out << ' ' << ValueOf(operand.lanes[i], operand.shape);
      } else {
        out << ' ' << operand.lanes[i];
      }
    }
    out << ')';
  }
  for (const Shape shape : results) out << " > " << shape;
  for (const FloatMode mode : context.modes) {
    out << " mode" << static_cast<int>(context.rounding.value_or(mode.rounding))
        << (mode.flush_denormals ? "+flush" : "");
  }
  out << (context.opencl ? " opencl" : "") << (context.assume_not_nan ? " not-nan" : "")
      << (context.assume_not_inf ? " not-inf" : "") << (context.saturated ? " saturated" : "")
      << (context.no_signed_wrap ? " nsw" : "") << (context.no_unsigned_wrap ? " nuw" : "");
  return out.str();
}

std::vector<std::string> Words(Signature signature) {
  std::istringstream in{std::string(signature.text)};
  return {std::istream_iterator<std::string>(in), {}};
}

Call RandomCall(Signature signature, Random& random, uint8_t lanes) {
  Call call{RandomContext(random), {}, {}};
  Binder binder(random, lanes);
  bool is_result = false;
  for (const std::string& word : Words(signature)) {
    if (word == ">") {
      is_result = true;
    } else if (is_result) {
      call.results.push_back(binder.Bind(word));
    } else {
      Value value{binder.Bind(word), {}};
      value.lanes.fill(~uint64_t{0});
      for (int i = 0; i < value.shape.lanes(); ++i) {
        value.lanes[i] =
            RandomLane(random, value.shape, signature.everyday) & LowBits(value.shape.width);
      }
      // Equal operands are an edge case of their own.
      const bool repeat =
          !call.operands.empty() && call.operands.back().shape == value.shape && random() % 16 == 0;
      call.operands.push_back(repeat ? call.operands.back() : value);
    }
  }
  return call;
}

}  // namespace spvfold::eval
