// Runs two modules on the same seeded random inputs and compares what they compute.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spvfold::verify {

// A specialization constant's value, supplied to whichever module declares the SpecId.
struct FixedConstant {
  uint32_t spec_id = 0;
  uint64_t bits = 0;
};

// The value of a specialization constant that has no SpecId, in one of the modules.
struct FixedById {
  uint32_t id = 0;
  uint64_t bits = 0;
};

// The value of one scalar of a uniform or push-constant variable, supplied to both modules.
struct FixedLeaf {
  uint32_t variable = 0;       // Its id in the first module.
  std::vector<uint32_t> path;  // As the indices of an access chain.
  uint64_t bits = 0;
};

template <class T>
struct Range {
  T low{};
  T high{};
};

// Which differences past the tolerance are excused.
enum class Allowance {
  kNone,
  kRounding,  // Those that rounding makes in the first module too, as at a threshold.
  kNoise,  // Also where a `fract` or the like magnifies it. Our own folding needs no such excuse.
};

struct Options {
  // Floats a and b agree if |a - b| <= absolute + relative * max(|a|, |b|). With both at zero every
  // bit must match (any NaN matches any other), and rounding excuses nothing.
  double relative_tolerance = 1e-4;
  double absolute_tolerance = 1e-5;
  uint64_t seed = 1;
  uint32_t invocations = 1024;
  uint64_t step_budget = 1'000'000;  // Scalar operations in one invocation.
  // Without a range, each trial draws from one of several.
  std::optional<Range<double>> float_range;
  std::optional<Range<int64_t>> int_range;
  std::vector<FixedConstant> constants;
  std::vector<FixedById> unnumbered[2];  // Of the first module and of the second.
  std::vector<FixedLeaf> leaves;
  // Each specialization constant that is not fixed keeps its own default, and none is varied.
  bool frozen = false;
  // A specialization constant that the second module lacks is then taken to be at its default.
  bool second_may_freeze = false;
  Allowance allowance = Allowance::kNoise;
  std::string cpu_path = "auto";

  // A saved preshader, in the host's order, that fills its block for the second module. May be
  // empty.
  std::vector<uint32_t> preshader;

  static Options Exact() { return {.relative_tolerance = 0, .absolute_tolerance = 0}; }
  bool exact() const { return relative_tolerance == 0 && absolute_tolerance == 0; }
};

enum class Verdict { kSame, kDifferent, kNotVerified };

inline constexpr const char* kDiscardName = "discard";

struct OutputReport {
  std::string name;
  uint64_t compared = 0;   // Values.
  uint64_t undefined = 0;  // Values that the first module leaves undefined, so not compared.
  double max_absolute = 0;
  double max_relative = 0;
  uint64_t max_ulp = 0;
};

struct NamedValue {
  std::string name;
  std::string value;
};

struct Counterexample {
  std::string output;
  std::string first;
  std::string second;
  std::vector<NamedValue> inputs;
  uint64_t inputs_left_out = 0;
  std::string device;  // What it does that others do not. May be empty.
};

struct Report {
  Verdict verdict = Verdict::kNotVerified;
  std::string reason;        // For kNotVerified.
  uint64_t invocations = 0;  // Those that ran to the end.
  // A trial is one vertex, one quad of fragments or one workgroup, with its own uniforms and
  // buffers.
  uint64_t trials = 0;            // Those that ran to the end.
  uint64_t sensitive_trials = 0;  // Past the tolerance, but rounding alone moves the result as far.
  uint64_t faulty_trials = 0;
  uint64_t undefined_trials = 0;    // Dropped: the first module's behaviour was undefined.
  uint64_t over_budget_trials = 0;  // Dropped: the first module ran past the step budget.
  std::vector<OutputReport> outputs;
  std::optional<Counterexample> counterexample;  // For kDifferent.
};

// The first module is the reference: where its result is undefined, the second may do anything.
// Either byte order. A malformed module is not verified.
Report Compare(std::span<const uint32_t> first, std::span<const uint32_t> second,
               const Options& options = {});

struct StagePair {
  std::span<const uint32_t> first;
  std::span<const uint32_t> second;
  Options options;
};

// Compares two pipelines from end to end: each stage runs on what the one before it gave, and the
// outputs between them count only by their effect. The stages may come in any order, which is
// that of the reports.
std::vector<Report> ComparePipelines(std::span<const StagePair> stages);

// Lines for a person to read, the verdict first.
std::string Describe(const Report& report);

}  // namespace spvfold::verify
