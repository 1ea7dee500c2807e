#include "verify/emitter.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "verify/random.h"

namespace spvfold::verify {
namespace {

// Steps, registers and words of values, together.
constexpr uint64_t kMaxWork = 16'000'000;

bool IsAlwaysExact(Op op, eval::Shape from, eval::Shape to) {
  switch (op) {
    case Op::OpFNegate:
    case Op::OpConvertSToF:
    case Op::OpConvertUToF:
    case Op::GlslFAbs:
    case Op::GlslFSign:
    case Op::GlslFMin:
    case Op::GlslFMax:
    case Op::GlslNMin:
    case Op::GlslNMax:
    case Op::GlslNClamp:
    case Op::GlslFloor:
    case Op::GlslCeil:
    case Op::GlslTrunc:
    case Op::GlslRound:
    case Op::GlslRoundEven:
    case Op::GlslFract:
    case Op::GlslStep:
      return true;
    case Op::OpFConvert:
      return to.width > from.width;
    default:
      return false;
  }
}

}  // namespace

Numbers Numbers::operator[](int lane) const {
  if (lanes() == 1) lane = 0;
  Numbers result{shape.scalar(), {}};
  const size_t words = WordsOf(result.shape);
  for (size_t i = lane * words; i < (lane + 1) * words; ++i) {
    result.slots.push_back(i < slots.size() ? slots[i] : kUndefinedSlot);
  }
  return result;
}

Numbers Numbers::column(int index) const {
  Numbers result;
  for (int r = 0; r < shape.rows; ++r) result.Append((*this)[index * shape.rows + r]);
  return result;
}

Numbers Numbers::row(int index) const {
  Numbers result;
  for (int c = 0; c < shape.columns; ++c) result.Append((*this)[c * shape.rows + index]);
  return result;
}

void Numbers::Append(const Numbers& more) {
  if (slots.empty()) shape = {more.shape.kind, more.shape.width, 0, 1};
  shape.rows += more.lanes();
  slots.insert(slots.end(), more.slots.begin(), more.slots.end());
}

void Emitter::Fail(std::string reason) {
  if (failure_.empty()) failure_ = std::move(reason);
}

bool Emitter::Spend(uint64_t work) {
  work_ += work;
  if (work_ > kMaxWork) Fail("so much code or data");
  return !failed();
}

Slot Emitter::Allocate(uint32_t count) {
  if (!Spend(count)) return kUndefinedSlot;
  program_.slots += count;
  return program_.slots - count;
}

Slots Emitter::AllocateSlots(uint32_t count) {
  const Slot first = Allocate(count);
  if (failed()) return Slots(std::min(count, kMaxRoutineWords), kUndefinedSlot);
  Slots slots(count);
  std::iota(slots.begin(), slots.end(), first);
  return slots;
}

void Emitter::Emit(const Step& step) {
  if (evaluating_) Fail("a specialization constant that cannot be evaluated");
  if (Spend(1)) program_.steps.push_back(step);
}

Slot Emitter::EmitValue(Step step) {
  step.dst = Allocate();
  Emit(step);
  return step.dst;
}

void Emitter::Copy(const Slots& to, const Slots& from) {
  if (to.size() != from.size()) return Fail("an operand of the wrong type");
  for (size_t i = 0; i < to.size(); ++i) Emit({.code = Code::kCopy, .dst = to[i], .a = from[i]});
}

Slot Emitter::Constant(uint32_t word) {
  const auto [it, added] = constant_slots_.try_emplace(word);
  if (added) {
    it->second = Allocate();
    constant_words_[it->second] = word;
    program_.constants.emplace_back(it->second, word);
  }
  return it->second;
}

Numbers Emitter::Constant(eval::Shape scalar, uint64_t bits) {
  bits &= eval::LowBits(scalar.width);
  Numbers result{scalar.scalar(), {Constant(static_cast<uint32_t>(bits))}};
  if (scalar.width == 64) result.slots.push_back(Constant(static_cast<uint32_t>(bits >> 32)));
  return result;
}

Numbers Emitter::Float(eval::Shape like, double value) {
  if (like.kind != eval::Kind::kFloat) {
    Fail("an operand of the wrong type");
    like = kFloatShape;
  }
  return Constant(like, eval::FromDouble(value, like.width));
}

std::optional<uint32_t> Emitter::Known(Slot slot) const {
  const auto it = constant_words_.find(slot);
  return it == constant_words_.end() ? std::nullopt : std::optional(it->second);
}

bool Emitter::HasDefaultModes() const {
  return context_.modes == decltype(context_.modes){} && !decorations_.rounding &&
         !decorations_.no_signed_wrap && !decorations_.no_unsigned_wrap;
}

Routine Emitter::MakeRoutine(Op op, std::span<const eval::Shape> operands,
                             std::span<const eval::Shape> results) {
  Routine routine{eval::FindOperation(op),
                  context_,
                  {operands.begin(), operands.end()},
                  {results.begin(), results.end()}};
  if (!routine.operation) Fail(grammar::Info(op).name);
  routine.context.rounding = decorations_.rounding;
  routine.context.no_signed_wrap = decorations_.no_signed_wrap;
  routine.context.no_unsigned_wrap = decorations_.no_unsigned_wrap;
  for (eval::Shape shape : operands) routine.operand_words += WordsOf(shape);
  for (eval::Shape shape : results) routine.result_words += WordsOf(shape);
  if (HasDefaultModes() && results.size() == 1) {
    routine.plan = KernelPlan::Find(*program_.kernels, op, operands, results[0]);
  }
  const bool basic = op == Op::OpFAdd || op == Op::OpFSub || op == Op::OpFMul;
  routine.rounds = results.size() == 1 && results[0].kind == eval::Kind::kFloat &&
                   !IsAlwaysExact(op, operands[0], results[0]) && !(basic && decorations_.precise);
  return routine;
}

uint32_t Emitter::FindRoutine(Op op, std::span<const eval::Shape> operands,
                              std::span<const eval::Shape> results) {
  const auto fits = [](eval::Shape s) { return s.lanes() > 0 && s.lanes() <= eval::kMaxLanes; };
  if (operands.empty() || operands.size() > 4 || results.empty() || results.size() > 2 ||
      !std::ranges::all_of(operands, fits) || !std::ranges::all_of(results, fits)) {
    Fail(std::string(grammar::Info(op).name) + " with such operands");
    return 0;
  }
  std::array<uint32_t, 6> shapes{};
  std::ranges::transform(operands, shapes.begin(), std::bit_cast<uint32_t, eval::Shape>);
  std::ranges::transform(results, shapes.begin() + 4, std::bit_cast<uint32_t, eval::Shape>);
  const auto [it, added] =
      routines_.try_emplace({op, shapes, decorations_}, program_.routines.size());
  if (added) program_.routines.push_back(MakeRoutine(op, operands, results));
  return it->second;
}

Slots Emitter::EvaluateNow(const Routine& routine, const Slots& operands) {
  uint32_t in[kMaxRoutineWords];
  uint32_t out[kMaxRoutineWords];
  Slots results(routine.result_words, kUndefinedSlot);
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<uint32_t> word = Known(operands[i]);
    if (!word) return results;
    in[i] = *word;
  }
  if (!Evaluate(routine, in, out)) return results;
  for (size_t i = 0; i < results.size(); ++i) results[i] = Constant(out[i]);
  return results;
}

// A sum that has a product as an operand is preceded by its fused form.
void Emitter::EmitArithmetic(Op op, Step step, Slot a, Slot b) {
  const bool may_fuse = HasDefaultModes() && !decorations_.precise;
  if (op == Op::OpFMul) {
    if (may_fuse) products_[step.dst] = {a, b};
    return Emit(step);
  }
  const bool second = products_.contains(b);
  const bool has_product = second || products_.contains(a);
  if (!has_product && !Known(a) && !Known(b)) step.c = Step::kPlainSum;
  if (has_product && may_fuse && !summing_) {
    Emit({.code = Code::kProducts,
          .dst = step.dst,
          .a = static_cast<uint32_t>(program_.terms.size()),
          .b = 2,
          .c = Step::kOnlyFused,
          .index = 1});
    const Term product = products_[second ? b : a];
    const bool subtracts = op == Op::OpFSub;
    program_.terms.push_back(
        {second ? a : b, Float(kFloatShape, 1).slots[0], subtracts && !second});
    program_.terms.push_back({product.a, product.b, subtracts && second});
  }
  Emit(step);
}

Numbers Emitter::Through(Code code, Numbers numbers, uint32_t index) {
  if (evaluating_ || numbers.shape.scalar() != kFloatShape) return numbers;
  program_.relaxes |= code == Code::kRelax;
  for (Slot& slot : numbers.slots) {
    const Slot given = slot;
    slot = EmitValue({.code = code, .a = given, .index = index});
    if (products_.contains(given)) products_[slot] = products_[given];
  }
  return numbers;
}

Slots Emitter::ApplyWhole(Op op, std::span<const Numbers> operands,
                          std::span<const eval::Shape> results) {
  std::vector<eval::Shape> shapes;
  Slots words;
  for (const Numbers& operand : operands) {
    if (operand.slots.size() != WordsOf(operand.shape)) Fail("an operand of the wrong type");
    shapes.push_back(operand.shape);
    words.insert(words.end(), operand.slots.begin(), operand.slots.end());
  }
  const uint32_t index = FindRoutine(op, shapes, results);
  if (failed()) return Slots(results.empty() ? 1 : WordsOf(results[0]), kUndefinedSlot);
  if (evaluating_) return EvaluateNow(program_.routines[index], words);
  Slots slots = AllocateSlots(program_.routines[index].result_words);
  const Step step{.code = Code::kApply,
                  .dst = slots[0],
                  .a = static_cast<uint32_t>(program_.pool.size()),
                  .index = index};
  if ((op == Op::OpFAdd || op == Op::OpFSub || op == Op::OpFMul) && results[0] == kFloatShape &&
      words.size() == 2) {
    EmitArithmetic(op, step, words[0], words[1]);
  } else {
    Emit(step);
  }
  program_.pool.insert(program_.pool.end(), words.begin(), words.end());
  return slots;
}

Slots Emitter::Apply(Op op, std::span<const Numbers> operands,
                     std::span<const eval::Shape> results) {
  const eval::Operation* operation = eval::FindOperation(op);
  if (!operation || !operation->lanewise || results.size() != 1 || results[0].lanes() == 1) {
    return ApplyWhole(op, operands, results);
  }
  const eval::Shape scalar = results[0].scalar();
  std::vector<Numbers> parts(operands.size());
  Numbers result;
  for (int lane = 0; lane < results[0].lanes(); ++lane) {
    for (size_t i = 0; i < operands.size(); ++i) parts[i] = operands[i][lane];
    result.Append({scalar, ApplyWhole(op, parts, {&scalar, 1})});
  }
  return result.slots;
}

Numbers Emitter::Convert(Op op, const Numbers& a, eval::Shape to) {
  const eval::Shape shape{to.kind, to.width, a.shape.rows, a.shape.columns};
  return {shape, Apply(op, {&a, 1}, {&shape, 1})};
}

Numbers Emitter::Map(Op op, std::initializer_list<Numbers> operands) {
  const eval::Shape first = operands.begin()->shape;
  const eval::Shape longest = std::ranges::max_element(operands, {}, &Numbers::lanes)->shape;
  const eval::Shape shape{first.kind, first.width, longest.rows, longest.columns};
  return {shape, Apply(op, operands, {&shape, 1})};
}

Numbers Emitter::Test(Op op, const Numbers& a, const Numbers& b) {
  const eval::Shape shape{eval::Kind::kBool, 1, std::max(a.shape.rows, b.shape.rows), 1};
  return {shape, Apply(op, std::array{a, b}, {&shape, 1})};
}

Slot Emitter::Word(Op op, Slot a, Slot b) {
  return Map(op, {{kWordShape, {a}}, {kWordShape, {b}}}).slots[0];
}

Slot Emitter::Hash(Slot a, Slot b) {
  const std::optional<uint32_t> x = Known(a);
  const std::optional<uint32_t> y = Known(b);
  if (x && y) return Constant(static_cast<uint32_t>(Mix(*x, *y)));
  return EmitValue({.code = Code::kHash, .a = a, .b = b});
}

Slot Emitter::TestWords(Op op, Slot a, Slot b) {
  return Test(op, {kWordShape, {a}}, {kWordShape, {b}}).slots[0];
}

Slot Emitter::Select(Slot condition, Slot if_true, Slot if_false) {
  if (!evaluating_) {
    return EmitValue({.code = Code::kSelect, .a = condition, .b = if_true, .c = if_false});
  }
  const std::optional<uint32_t> known = Known(condition);
  if (!known) return kUndefinedSlot;
  return *known != 0 ? if_true : if_false;
}

Numbers Emitter::Select(const Numbers& condition, const Numbers& if_true, const Numbers& if_false) {
  Numbers result = if_true;
  if (if_false.slots.size() != result.slots.size()) Fail("an operand of the wrong type");
  const size_t words = WordsOf(if_true.shape.scalar());
  for (size_t i = 0; i < result.slots.size() && !failed(); ++i) {
    const Slot chooser = condition[static_cast<int>(i / words)].slots[0];
    result.slots[i] = Select(chooser, if_true.slots[i], if_false.slots[i]);
  }
  return result;
}

Numbers Emitter::SumOfProducts(const Numbers& a, const Numbers& b, bool subtract) {
  const size_t shortcut = program_.steps.size();
  const bool batched = summing_ =
      a.shape.scalar() == kFloatShape && HasDefaultModes() && !evaluating_;
  if (batched) {
    Emit({.code = Code::kProducts,
          .a = static_cast<uint32_t>(program_.terms.size()),
          .b = static_cast<uint32_t>(a.lanes()),
          .c = decorations_.precise ? Step::kNeverFused : 0U});
    for (int i = 0; i < a.lanes(); ++i) {
      program_.terms.push_back({a[i].slots[0], b[i].slots[0], subtract && i > 0});
    }
  }
  Numbers sum = Map(Op::OpFMul, {a[0], b[0]});
  for (int i = 1; i < a.lanes(); ++i) {
    sum = Map(subtract ? Op::OpFSub : Op::OpFAdd, {sum, Map(Op::OpFMul, {a[i], b[i]})});
  }
  summing_ = false;
  if (batched && !failed()) {
    program_.steps[shortcut].dst = sum.slots[0];
    program_.steps[shortcut].index = static_cast<uint32_t>(program_.steps.size() - shortcut - 1);
  }
  return sum;
}

}  // namespace spvfold::verify
