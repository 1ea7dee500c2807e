// What differs from one device to another: fused products, relaxed precision, and rounding.
#include <cmath>

#include "verify/machine.h"
#include "verify/random.h"

namespace spvfold::verify {
namespace {

// Past this share of its size, a value has not been rounded otherwise but has jumped.
constexpr float kJump = 0x1p-6F;

float FloatAt(const Register& in, int lane) { return std::bit_cast<float>(in.lanes[lane]); }

bool IsSmallInteger(float value) {
  return value != 0 && std::fabs(value) < 0x1p16F && std::trunc(value) == value;
}

// A product of floats is exact in a double. Gives the lanes that are not finite.
LaneMask FuseProducts(const Register* file, std::span<const Term> terms, Register& out) {
  float sums[kWaveLanes];
  for (int i = 0; i < kWaveLanes; ++i) {
    const float first = FloatAt(file[terms[0].a], i) * FloatAt(file[terms[0].b], i);
    sums[i] = terms[0].subtract ? -first : first;
  }
  for (const Term term : terms.subspan(1)) {
    const double sign = term.subtract ? -1 : 1;
    for (int i = 0; i < kWaveLanes; ++i) {
      sums[i] =
          static_cast<float>(sums[i] + sign * FloatAt(file[term.a], i) * FloatAt(file[term.b], i));
    }
  }
  LaneMask left = 0;
  for (int i = 0; i < kWaveLanes; ++i) {
    out.lanes[i] = std::bit_cast<uint32_t>(sums[i]);
    left |= LaneMask{!std::isfinite(sums[i])} << i;
  }
  return left;
}

}  // namespace

// False if the separate steps must run after all.
bool Machine::SumProducts(const Step& step) {
  const bool fuses = conditions_.device == Device::kFusing && step.c != Step::kNeverFused;
  if (conditions_.noise.moves_results() ||
      (!fuses && (step.c == Step::kOnlyFused || kernels_.sum_of_products == nullptr)))
    return false;
  const std::span terms(&program_.terms[step.a], step.b);
  LaneMask undefined = 0;
  for (const Term& term : terms) undefined |= undefined_[term.a] | undefined_[term.b];
  Register sum;
  const LaneMask left = (fuses ? FuseProducts : kernels_.sum_of_products)(registers_, terms, sum);
  if (left & active_ & ~undefined) return false;
  Write(step.dst, sum, undefined);
  return true;
}

void Machine::Relax(const Step& step) {
  Write(step.dst, registers_[step.a], undefined_[step.a]);
  if (conditions_.device != Device::kHalving) return;
  const Noise& noise = conditions_.noise;
  ForEachLane(active_ & ~undefined_[step.a], [&](int lane) {
    const float value = FloatAt(registers_[step.a], lane);
    uint64_t half = eval::FromDouble(value, 16);
    const bool inexact = eval::ToDouble(half, 16) != value;
    if (inexact || step.index != 0) half = noise.Nudge(half, 16, noise.result_ulps, step.dst);
    const auto rounded = static_cast<float>(eval::ToDouble(half, 16));
    const bool overflows = std::isfinite(value) && !std::isfinite(rounded);
    Put(step.dst, 1, lane, overflows ? Bits() : std::bit_cast<uint32_t>(rounded));
  });
}

void Machine::Pin(const Step& step) {
  Write(step.dst, registers_[step.a], undefined_[step.a]);
  if (conditions_.pins == nullptr) return;
  ForEachLane(active_, [&](int lane) {
    const float value = FloatAt(registers_[step.dst], lane);
    const uint64_t key = uint64_t{step.dst} << 32 | (wave_->first_lane + lane);
    std::vector<float>& seen = (*conditions_.pins)[{this, key}];
    if (!conditions_.noise.moves_results()) return seen.push_back(value);
    const uint32_t visit = visits_[key]++;
    if (visit < seen.size() &&
        std::fabs(value - seen[visit]) <= kJump * std::max(std::fabs(seen[visit]), 1.0F))
      registers_[step.dst].lanes[lane] = std::bit_cast<uint32_t>(seen[visit]);
  });
}

void Machine::AddNoise(const Step& step, LaneMask lanes) {
  const Routine& routine = program_.routines[step.index];
  const Noise& noise = conditions_.noise;
  const int width = routine.results[0].width;
  const uint32_t words = width == 64 ? 2 : 1;
  const Op op = routine.operation->op;
  const bool basic = width == 32 && routine.operand_words == 2 &&
                     (op == Op::OpFAdd || op == Op::OpFSub || op == Op::OpFMul);
  const bool sum = basic && op != Op::OpFMul;
  const bool cancels = sum && (noise.cancels_all || Mix(noise.seed, step.dst) % 4 == 0);
  ForEachLane(lanes, [&](int lane) {
    if (basic) {
      const float a = FloatAt(registers_[program_.pool[step.a]], lane);
      const float b = FloatAt(registers_[program_.pool[step.a + 1]], lane);
      const float result = FloatAt(registers_[step.dst], lane);
      // Arithmetic on small whole numbers, as on a loop's counter, is exact in any order.
      if (IsSmallInteger(result) && (a == 0 || IsSmallInteger(a)) && (b == 0 || IsSmallInteger(b)))
        return;
      // What is left of a cancellation is rounding error, so it may as well be zero.
      if (cancels && std::fabs(result) <= std::fabs(a) * 0x1p-21F) return Put(step.dst, 1, lane, 0);
      if (step.c == Step::kPlainSum) return;
    }
    for (Slot slot = step.dst; slot < step.dst + routine.result_words; slot += words) {
      const uint64_t bits = Get(slot, words, lane).value_or(0);
      Put(slot, words, lane, noise.Nudge(bits, width, noise.result_ulps, uint64_t{slot} << 32));
    }
  });
}

}  // namespace spvfold::verify
