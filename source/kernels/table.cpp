// Highway compiles this file once for each target.
#include "kernels/table.h"

#include <vector>

// A value has at most 16 lanes, so further targets would add build time and no speed.
// On 32-bit ARM, NEON flushes denormals and has neither doubles nor an exact division.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | (HWY_ARCH_ARM_A64 ? HWY_NEON : 0) | HWY_EMU128 | HWY_SCALAR))

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/table.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spvfold::kernels::HWY_NAMESPACE {
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

namespace hn = hwy::HWY_NAMESPACE;

enum class Operator { kAdd, kSubtract, kMultiply, kDivide };

// A 32-bit lane is computed where it lies, in the low half of its slot, which saves packing.
template <typename T, Operator kOperator, class D>
HWY_INLINE hn::Vec<D> Apply(D slots, hn::Vec<D> a, hn::Vec<D> b) {
  const hn::Repartition<T, D> lanes;
  const auto x = hn::BitCast(lanes, a);
  const auto y = hn::BitCast(lanes, b);
  if constexpr (kOperator == Operator::kAdd) {
    return hn::BitCast(slots, hn::Add(x, y));
  } else if constexpr (kOperator == Operator::kSubtract) {
    return hn::BitCast(slots, hn::Sub(x, y));
  } else if constexpr (kOperator == Operator::kMultiply) {
    return hn::BitCast(slots, hn::Mul(x, y));
  } else {
    return hn::BitCast(slots, hn::Div(x, y));
  }
}

// Unused slots read as zero, so that no stale denormal slows the arithmetic down.
template <class D>
HWY_INLINE hn::Vec<D> LoadSlots(D slots, const uint64_t* from, int count) {
  return hn::IfThenElseZero(hn::FirstN(slots, count), hn::LoadU(slots, from));
}

// Returns whether the first `count` results are finite.
template <typename T, class D>
HWY_INLINE bool StoreSlots(D slots, hn::Vec<D> results, int count, uint64_t* to) {
  hn::StoreU(hn::And(results, hn::Set(slots, ~uint64_t{0} >> (64 - 8 * sizeof(T)))), slots, to);
  if constexpr (hwy::IsFloat<T>()) {
    const auto exponent = hn::Set(slots, sizeof(T) == 4 ? 0x7f800000 : 0x7ff0000000000000);
    const auto special = hn::Eq(hn::And(results, exponent), exponent);
    return hn::AllFalse(slots, hn::And(special, hn::FirstN(slots, count)));
  }
  return true;
}

template <typename T, Operator kOperator>
bool Lanewise(const Lanes& a, const Lanes& b, int count, Lanes& out) {
  const hn::CappedTag<uint64_t, 8> slots;
  bool finite = true;
  for (int i = 0; i < count; i += static_cast<int>(hn::Lanes(slots))) {
    const auto x = LoadSlots(slots, &a[i], count - i);
    const auto y = LoadSlots(slots, &b[i], count - i);
    finite &= StoreSlots<T>(slots, Apply<T, kOperator>(slots, x, y), count - i, &out[i]);
  }
  return finite;
}

// A store may spill into the next column, which is written after it.
template <typename T>
bool Product(const Lanes& a, const Lanes& b, int rows, int inner, int columns, Lanes& out) {
  const hn::CappedTag<uint64_t, 4> slots;
  bool finite = true;
  for (int c = 0; c < columns; ++c) {
    for (int r = 0; r < rows; r += static_cast<int>(hn::Lanes(slots))) {
      auto sum = hn::Zero(slots);
      for (int k = 0; k < inner; ++k) {
        const auto column = LoadSlots(slots, &a[k * rows + r], rows - r);
        const auto factor = hn::Set(slots, b[c * inner + k]);
        const auto term = Apply<T, Operator::kMultiply>(slots, column, factor);
        // Adding the first term to +0 would lose a -0.
        sum = k == 0 ? term : Apply<T, Operator::kAdd>(slots, sum, term);
      }
      finite &= StoreSlots<T>(slots, sum, rows - r, &out[c * rows + r]);
    }
  }
  return finite;
}

template <typename T>
constexpr FloatKernels kFloatKernels = {
    Lanewise<T, Operator::kAdd>, Lanewise<T, Operator::kSubtract>, Lanewise<T, Operator::kMultiply>,
    Lanewise<T, Operator::kDivide>, Product<T>};

constexpr Table kTable = {
    HWY_TARGET == HWY_AVX3   ? "avx3"
    : HWY_TARGET == HWY_AVX2 ? "avx2"
    : HWY_TARGET == HWY_SSE4 ? "sse4"
                             : "neon",
    kFloatKernels<float>,
    kFloatKernels<double>,
    {Lanewise<uint32_t, Operator::kAdd>, Lanewise<uint32_t, Operator::kSubtract>,
     Lanewise<uint32_t, Operator::kMultiply>},
};

#endif
}  // namespace spvfold::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spvfold::kernels {
namespace {

std::vector<const Table*> DetectTables() {
  struct Candidate {
    int64_t target;
    const Table* table;  // Null if the target was not compiled.
  };
  const Candidate candidates[] = {{HWY_AVX3, HWY_CHOOSE_AVX3(kTable)},
                                  {HWY_AVX2, HWY_CHOOSE_AVX2(kTable)},
                                  {HWY_SSE4, HWY_CHOOSE_SSE4(kTable)},
                                  {HWY_NEON, HWY_CHOOSE_NEON(kTable)}};
  const int64_t supported = hwy::SupportedTargets();
  std::vector<const Table*> tables;
  for (const auto& [target, table] : candidates) {
    if (table != nullptr && (supported & target) != 0) tables.push_back(table);
  }
  return tables;
}

}  // namespace

std::span<const Table* const> SupportedTables() {
  // Asking the CPU is slow in a virtual machine, so it is asked once.
  static const std::vector<const Table*> tables = DetectTables();
  return tables;
}

}  // namespace spvfold::kernels
#endif
