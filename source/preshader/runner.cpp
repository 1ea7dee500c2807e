#include "preshader/runner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include "support/float_state.h"
#include "support/limits.h"

namespace spvfold::preshader {

using enum Op;

// clang-format off
enum class Runner::Code : uint8_t {
  kAdd, kSubtract, kMultiply, kDivide, kNegate, kAbs, kRoot, kFloor, kMin, kMax, kLess, kGreater,
  kMultiplyAdd,  // a * b + c, rounded twice.
  kAddWords, kMultiplyWords, kMinWord, kLessSigned, kEqualWords, kUnequalWords,
  kSelect, kCopy, kSin, kCos, kPow, kExp, kExp2, kLog, kLog2, kEvaluate,
  kLoad,         // From source a, at row b and word c.
  kStore,        // Register a, to word `to` of the result.
  kJump,         // To instruction `to`, having taken c steps.
  kJumpUnless,   // To instruction `to`, unless register a holds the number b.
  kEnd,
};
// clang-format on

class Runner::Compiler {
 public:
  Compiler(const Program& program, Runner& out)
      : program_(program), out_(out), places_(program.values.size()), uses_(places_.size()) {}

  void Run() {
    out_.constants_ = {0};
    for (uint32_t id = 0; id < places_.size(); ++id) {
      if (!program_.values[id].constant) continue;
      places_[id] = static_cast<uint32_t>(out_.constants_.size());
      out_.constants_.push_back(program_.values[id].bits);
    }
    out_.registers_ = static_cast<uint32_t>(out_.constants_.size());
    Survey();
    std::vector<uint32_t> starts;
    for (const Program::Block& block : program_.blocks) {
      first_ = starts.emplace_back(next());
      for (const Program::Step& step : block.steps) AddStep(step);
      AddEdges(block);
    }
    for (Instruction& instruction : out_.code_) {
      if (instruction.code == Code::kJump) instruction.to = starts[instruction.to];
    }
  }

 private:
  static Code CodeOf(Op op) {
    // clang-format off
    constexpr std::pair<Op, Code> kCodes[] = {
        {OpFAdd, Code::kAdd}, {OpFSub, Code::kSubtract}, {OpFMul, Code::kMultiply},
        {OpFDiv, Code::kDivide}, {OpFNegate, Code::kNegate}, {GlslFAbs, Code::kAbs},
        {GlslSqrt, Code::kRoot}, {GlslFloor, Code::kFloor}, {GlslFMin, Code::kMin},
        {GlslFMax, Code::kMax}, {OpFOrdLessThan, Code::kLess}, {OpFOrdGreaterThan, Code::kGreater},
        {OpIAdd, Code::kAddWords}, {OpIMul, Code::kMultiplyWords}, {GlslUMin, Code::kMinWord},
        {OpSLessThan, Code::kLessSigned}, {OpIEqual, Code::kEqualWords},
        {OpINotEqual, Code::kUnequalWords}, {OpSelect, Code::kSelect}, {OpCopyObject, Code::kCopy},
        {OpBitcast, Code::kCopy}, {GlslSin, Code::kSin}, {GlslCos, Code::kCos},
        {GlslPow, Code::kPow}, {GlslExp, Code::kExp}, {GlslExp2, Code::kExp2},
        {GlslLog, Code::kLog}, {GlslLog2, Code::kLog2}};
    // clang-format on
    const auto* const found = std::ranges::find(kCodes, op, &std::pair<Op, Code>::first);
    return found != std::end(kCodes) ? found->second : Code::kEvaluate;
  }

  uint32_t next() const { return static_cast<uint32_t>(out_.code_.size()); }

  uint32_t Place(uint32_t id) {
    if (places_[id] == 0 && id != 0) places_[id] = out_.registers_++;
    return places_[id];
  }

  bool IsFixedLoad(const Program::Step& step) const {
    return step.op == OpLoad && program_.values[step.operands[1]].constant &&
           program_.values[step.operands[2]].constant;
  }

  // Counts the uses of each value, and gives the words at fixed places their registers.
  void Survey() {
    std::multimap<std::pair<uint32_t, uint32_t>, uint32_t> loads;
    for (const Program::Block& block : program_.blocks) {
      for (const Program::Edge& edge : block.edges) {
        for (const Program::Copy& copy : edge.copies) ++uses_[copy.from];
      }
      for (const Program::Step& step : block.steps) {
        const auto [a, b, c] = step.operands;
        if (step.operation != nullptr) ++uses_[a];
        ++uses_[b];
        ++uses_[c];
        if (!IsFixedLoad(step)) continue;
        loads.emplace(std::pair(a, 16 * program_.values[b].bits + 4 * program_.values[c].bits),
                      step.result);
      }
    }
    for (const auto& [place, id] : loads) {
      const auto [source, offset] = place;
      Stretch* last = out_.stretches_.empty() ? nullptr : &out_.stretches_.back();
      if (last == nullptr || last->source != source || offset > last->offset + last->bytes + 64)
        last = &out_.stretches_.emplace_back(Stretch{source, offset, 0, out_.registers_});
      last->bytes = offset + 4 - last->offset;
      out_.registers_ = last->to + last->bytes / 4;
      places_[id] = out_.registers_ - 1;
    }
  }

  void Add(Instruction instruction, const Program::Step& step = {}) {
    out_.code_.push_back(instruction);
    out_.steps_.push_back(step);
  }

  // With the product just before it, if nothing else wants that.
  bool AddToProduct(const Program::Step& sum) {
    if (next() == first_ || out_.code_.back().code != Code::kMultiply) return false;
    const uint32_t product = out_.steps_.back().result;
    const auto [a, b, unused] = sum.operands;
    if (uses_[product] != 1 || (product != a && product != b)) return false;
    Instruction& both = out_.code_.back();
    both = {Code::kMultiplyAdd, Place(sum.result), both.a, both.b, Place(product == a ? b : a)};
    return true;
  }

  void AddStep(const Program::Step& step) {
    const auto [a, b, c] = step.operands;
    if (step.op == OpStore) return Add({Code::kStore, a, Place(b)});
    if (IsFixedLoad(step) || (step.op == OpFAdd && AddToProduct(step))) return;
    if (step.op == OpLoad) return Add({Code::kLoad, Place(step.result), a, Place(b), Place(c)});
    if (step.op == OpBitcast && places_[step.result] == 0) {
      places_[step.result] = Place(a);
      return;
    }
    Add({CodeOf(step.op), Place(step.result), Place(a), Place(b), Place(c)}, step);
  }

  void AddEdges(const Program::Block& block) {
    if (block.edges.empty()) Add({Code::kEnd});
    const auto steps = static_cast<uint32_t>(block.steps.size() + block.edges.size());
    for (const Program::Edge& edge : block.edges) {
      const uint32_t test = next();
      const bool last = &edge == &block.edges.back();
      if (!last) Add({Code::kJumpUnless, 0, Place(block.selector), edge.when});
      // The copies happen all at once.
      uint32_t passing = std::exchange(out_.registers_, out_.registers_ + edge.copies.size());
      for (uint32_t i = 0; i < edge.copies.size(); ++i)
        Add({Code::kCopy, passing + i, Place(edge.copies[i].from)});
      for (const Program::Copy& copy : edge.copies) Add({Code::kCopy, Place(copy.to), passing++});
      Add({Code::kJump, edge.target, 0, 0, steps});
      if (!last) out_.code_[test].to = next();
    }
  }

  const Program& program_;
  Runner& out_;
  std::vector<uint32_t> places_;  // The register of each value.
  std::vector<uint32_t> uses_;
  uint32_t first_ = 0;  // Of the block's instructions.
};

class Runner::Machine {
 public:
  Machine(const Runner& runner, uint32_t* registers) : runner_(runner), r_(registers) {}

  Ran Run(std::span<const std::span<const std::byte>> sources, std::byte* result) {
    uint64_t steps = 0;
    uint32_t* const r = r_;
    const Instruction* const first = runner_.code_.data();
    for (const Instruction* next = first;;) {
      const Instruction& in = *next++;
      const auto f = [r](uint32_t place) { return std::bit_cast<float>(r[place]); };
      // Processors differ in their NaNs.
      const auto give = [&](float value, bool certain = true) {
        r[in.to] = certain && !std::isnan(value) ? std::bit_cast<uint32_t>(value) : Evaluate(in);
      };
      // Any C library's double is good to 40 bits here, and that nearly always decides the float.
      const auto settle = [&](double value, bool in_domain = true) {
        const bool modest = in_domain && std::fabs(value) > 0x1p-100 && std::fabs(value) < 0x1p100;
        const auto low = static_cast<float>(modest ? value * (1 - 0x1p-40) : 0);
        give(low, modest && low == static_cast<float>(value * (1 + 0x1p-40)));
      };
      const auto wave = [&](double value) {
        settle(value, std::fabs(f(in.a)) < 0x1p12 && std::fabs(value) > 0x1p-10);
      };
      const auto d = [&](uint32_t place) { return double{f(place)}; };
      // clang-format off
      switch (in.code) {
        case Code::kAdd:           give(f(in.a) + f(in.b)); break;
        case Code::kSubtract:      give(f(in.a) - f(in.b)); break;
        case Code::kMultiply:      give(f(in.a) * f(in.b)); break;
        case Code::kMultiplyAdd:   give(f(in.a) * f(in.b) + f(in.c)); break;
        case Code::kDivide:        give(f(in.a) / f(in.b), f(in.b) != 0); break;
        case Code::kNegate:        give(-f(in.a)); break;
        case Code::kAbs:           give(std::fabs(f(in.a))); break;
        case Code::kRoot:          give(std::sqrt(std::fabs(f(in.a))), f(in.a) > 0); break;
        case Code::kFloor:         give(std::floor(f(in.a))); break;
        case Code::kMin:           give(std::min(f(in.a), f(in.b)), std::islessgreater(f(in.a), f(in.b))); break;
        case Code::kMax:           give(std::max(f(in.a), f(in.b)), std::islessgreater(f(in.a), f(in.b))); break;
        case Code::kLess:          r[in.to] = f(in.a) < f(in.b) ? 1 : 0; break;
        case Code::kGreater:       r[in.to] = f(in.a) > f(in.b) ? 1 : 0; break;
        case Code::kAddWords:      r[in.to] = r[in.a] + r[in.b]; break;
        case Code::kMultiplyWords: r[in.to] = r[in.a] * r[in.b]; break;
        case Code::kMinWord:       r[in.to] = std::min(r[in.a], r[in.b]); break;
        case Code::kLessSigned:    r[in.to] = static_cast<int32_t>(r[in.a]) < static_cast<int32_t>(r[in.b]) ? 1 : 0; break;
        case Code::kEqualWords:    r[in.to] = r[in.a] == r[in.b] ? 1 : 0; break;
        case Code::kUnequalWords:  r[in.to] = r[in.a] != r[in.b] ? 1 : 0; break;
        case Code::kSelect:        r[in.to] = r[r[in.a] != 0 ? in.b : in.c]; break;
        case Code::kCopy:          r[in.to] = r[in.a]; break;
        case Code::kSin:           wave(std::sin(d(in.a))); break;
        case Code::kCos:           wave(std::cos(d(in.a))); break;
        case Code::kPow:           settle(std::pow(d(in.a), d(in.b)), f(in.a) > 0); break;
        case Code::kExp:           settle(std::exp(d(in.a))); break;
        case Code::kExp2:          settle(std::exp2(d(in.a))); break;
        case Code::kLog:           settle(std::log(d(in.a))); break;
        case Code::kLog2:          settle(std::log2(d(in.a))); break;
        case Code::kEvaluate:      r[in.to] = Evaluate(in); break;
        case Code::kStore:         std::memcpy(result + size_t{4} * in.to, &r[in.a], 4); break;
        case Code::kJumpUnless:    next = r[in.a] == in.b ? next : first + in.to; break;
        case Code::kEnd:           return undefined_ ? Ran::kUndefined : Ran::kDone;
        // clang-format on
        case Code::kLoad: {
          const uint64_t offset = uint64_t{16} * r[in.b] + uint64_t{4} * r[in.c];
          if (offset + 4 > sources[in.a].size()) return Ran::kOutOfBounds;
          std::memcpy(&r[in.to], &sources[in.a][offset], 4);
          break;
        }
        case Code::kJump:
          steps += in.c;
          if (steps > kMaxPreshaderSteps) return Ran::kTooLong;
          next = first + in.to;
          break;
      }
    }
  }

 private:
  static eval::Shape ShapeOf(char kind) {
    if (Kind{kind} == Kind::kBool) return {};
    return {Kind{kind} == Kind::kFloat ? eval::Kind::kFloat : eval::Kind::kInt, 32};
  }

  [[gnu::noinline]] uint32_t Evaluate(const Instruction& in) {
    const Program::Step& step = runner_.steps_[&in - runner_.code_.data()];
    const uint32_t value =
        Evaluate(*step.evaluator, step.operation->kinds, {r_[in.a], r_[in.b], r_[in.c]});
    if (in.code != Code::kMultiplyAdd) return value;
    return Evaluate(*eval::FindOperation(Op::OpFAdd), step.operation->kinds, {value, r_[in.c]});
  }

  uint32_t Evaluate(const eval::Operation& operation, std::string_view kinds,
                    std::array<uint32_t, 3> bits) {
    std::array<eval::Value, 3> storage;
    const std::span<eval::Value> operands =
        std::span(storage).first(std::min(kinds.size() - 1, storage.size()));
    for (size_t i = 0; i < operands.size(); ++i) {
      operands[i].shape = ShapeOf(kinds[i + 1]);
      operands[i].lanes[0] = bits[i];
    }
    eval::Value result;
    result.shape = ShapeOf(kinds[0]);
    eval::Outcome outcome = operation.evaluate(context_, operands, {&result, 1});
    if (outcome == eval::Outcome::kUncertain) {
      // It lies so near the middle of two floats that either will do.
      result.shape.width = 64;
      for (eval::Value& operand : operands) {
        operand.shape.width = 64;
        operand.lanes[0] = eval::FromDouble(eval::ToDouble(operand.lanes[0], 32), 64);
      }
      outcome = operation.evaluate(context_, operands, {&result, 1});
      if (outcome == eval::Outcome::kDone)
        return eval::FromDouble(eval::ToDouble(result.lanes[0], 64), 32);
    }
    undefined_ |= outcome != eval::Outcome::kDone;
    return outcome == eval::Outcome::kDone ? static_cast<uint32_t>(result.lanes[0]) : 0;
  }

  const Runner& runner_;
  uint32_t* r_;
  eval::Context context_;
  bool undefined_ = false;
};

Runner::Runner(const Program& program) : size_(program.size) {
  for (const PreshaderSource& source : program.sources) source_sizes_.push_back(source.size);
  Compiler(program, *this).Run();
}

Ran Runner::Run(std::span<const std::span<const std::byte>> sources,
                std::span<std::byte> result) const {
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].size() < source_sizes_[i]) return Ran::kOutOfBounds;
  }
  std::array<uint32_t, 1024> few;
  std::vector<uint32_t> many(registers_ > few.size() ? registers_ : 0);
  uint32_t* const registers = many.empty() ? few.data() : many.data();
  // A module that is not ours may read a value before it gives it.
  std::fill(std::ranges::copy(constants_, registers).out, registers + registers_, 0);
  for (const auto& [source, offset, bytes, to] : stretches_)
    std::memcpy(registers + to, &sources[source][offset], bytes);
  std::ranges::fill(result.first(size_), std::byte{});
  const DefaultArithmetic float_state;
  return Machine(*this, registers).Run(sources, result.data());
}

}  // namespace spvfold::preshader
