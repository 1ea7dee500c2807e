#include "verify/batch_kernels.h"

// Highway compiles this file once for each target. The kernels need SLEEF's vector functions and
// vectors of a known size, which leaves AVX2, SSE4, NEON and the portable target.
#include <hwy/detect_compiler_arch.h>
#if HWY_ARCH_X86 && !defined(__AVX__) && (defined(__clang__) || defined(_WIN32))
// Here AVX vectors would be passed to SLEEF in memory, while it expects them in registers.
#define SPVFOLD_BATCH_TARGETS HWY_SSE4
#elif HWY_ARCH_X86
#define SPVFOLD_BATCH_TARGETS (HWY_AVX2 | HWY_SSE4)
#else
#define SPVFOLD_BATCH_TARGETS HWY_NEON
#endif
#define HWY_DISABLED_TARGETS \
  ~(SPVFOLD_BATCH_TARGETS | HWY_BASELINE_TARGETS | HWY_EMU128 | HWY_SCALAR)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "verify/batch_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <sleef.h>

#include <algorithm>
#include <bit>
#include <cctype>

#undef SPVFOLD_SLEEF
#if HWY_TARGET == HWY_AVX2
#define SPVFOLD_SLEEF(name) Sleef_##name##d4_u10avx2
#elif HWY_TARGET == HWY_SSE4 || (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64)
#define SPVFOLD_SLEEF(name) Sleef_##name##d2_u10
#endif

#ifdef SPVFOLD_SLEEF
HWY_BEFORE_NAMESPACE();
#if HWY_TARGET == HWY_AVX2 && !defined(__AVX__)
// sleef.h declares these only where the whole file is compiled for AVX.
extern "C" {
__m256d SPVFOLD_SLEEF(sin)(__m256d), SPVFOLD_SLEEF(cos)(__m256d), SPVFOLD_SLEEF(tan)(__m256d),
    SPVFOLD_SLEEF(asin)(__m256d), SPVFOLD_SLEEF(acos)(__m256d), SPVFOLD_SLEEF(atan)(__m256d),
    SPVFOLD_SLEEF(tanh)(__m256d), SPVFOLD_SLEEF(exp)(__m256d), SPVFOLD_SLEEF(exp2)(__m256d),
    SPVFOLD_SLEEF(log)(__m256d), SPVFOLD_SLEEF(log2)(__m256d), SPVFOLD_SLEEF(pow)(__m256d, __m256d),
    SPVFOLD_SLEEF(atan2)(__m256d, __m256d);
}
#endif
HWY_AFTER_NAMESPACE();
#include "verify/batch_kernels-inl.h"
#endif

#if HWY_ONCE
namespace spvfold::verify {
namespace {

Kernel FindNothing(Op) { return nullptr; }

void PlainBlend(LaneMask mask, const Register& from, Register& to) {
  for (int i = 0; i < kWaveLanes; ++i) {
    if (mask >> i & 1) to.lanes[i] = from.lanes[i];
  }
}

LaneMask PlainNonZero(const Register& in) {
  LaneMask mask = 0;
  for (int i = 0; i < kWaveLanes; ++i) mask |= LaneMask{in.lanes[i] != 0} << i;
  return mask;
}

constexpr BatchKernels kReferenceKernels{
    .find = FindNothing, .blend = PlainBlend, .non_zero = PlainNonZero};

// Better targets have lower bits, so a name allows its own bit and those above.
[[maybe_unused]] int64_t AllowedTargets(std::string_view cpu_path) {
  const auto same_letter = [](char a, char b) { return std::tolower(a) == std::tolower(b); };
  const int64_t supported = hwy::SupportedTargets();
  for (int64_t rest = supported; rest != 0; rest &= rest - 1) {
    const std::string_view name = hwy::TargetName(rest & -rest);
    if (std::ranges::equal(name, cpu_path, same_letter)) return rest;
  }
  return supported;
}

}  // namespace

std::vector<std::string> PathNames() {
  constexpr std::pair<int64_t, const char*> kTargets[] = {
      {HWY_AVX3, "avx3"}, {HWY_AVX2, "avx2"}, {HWY_SSE4, "sse4"}, {HWY_NEON, "neon"}};
  std::vector<std::string> names = {"reference"};
  const int64_t supported = hwy::SupportedTargets();
  for (const auto& [target, name] : kTargets) {
    if ((supported & target) != 0) names.emplace_back(name);
  }
  return names;
}

const BatchKernels& FindBatchKernels(std::string_view cpu_path) {
  if (cpu_path == "reference") return kReferenceKernels;
#if HWY_TARGETS & HWY_AVX2
  if (AllowedTargets(cpu_path) & HWY_AVX2) return N_AVX2::kKernels;
#endif
#if HWY_TARGETS & HWY_SSE4
  if (AllowedTargets(cpu_path) & HWY_SSE4) return N_SSE4::kKernels;
#endif
#if (HWY_TARGETS & HWY_NEON) && HWY_ARCH_ARM_A64
  if (AllowedTargets(cpu_path) & HWY_NEON) return N_NEON::kKernels;
#endif
  return kReferenceKernels;
}

}  // namespace spvfold::verify
#endif
