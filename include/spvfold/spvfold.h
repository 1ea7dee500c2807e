// spvfold does at build time the arithmetic of a SPIR-V module that need not wait for the GPU.
//
// Every function is thread-safe, and no call affects another. Only ListRules can throw, and only if
// memory runs out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spvfold/export.h"

namespace spvfold {

enum class FloatMode {
  kModule,  // Whatever the module permits.
  kExact,   // Only rewrites that keep every bit of step-by-step IEEE evaluation.
};

enum class Effort {
  kFull,
  kQuick,  // For run time: it folds, takes branches and removes dead code, and leaves out the rest.
};

enum class ReportFormat { kNone, kText, kJson };

// A value to bake, as in {"pc.tint", "[1, 0.5, 0]"}. docs/baking.md describes names and values.
struct NamedValue {
  std::string name;
  std::string value;   // JSON.
  std::string origin;  // Where it was written, for messages. May be empty.
};

struct DescriptorBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
};

// Where a preshader's results go.
enum class PreshaderTarget {
  kOwnBlock,       // A new uniform block.
  kPushConstants,  // After the module's own.
  kUniformBlock,   // After the members of the one at PreshaderOptions::binding.
};

// docs/preshaders.md describes what moves, and what the application must then do.
struct PreshaderOptions {
  bool enabled = false;
  std::optional<DescriptorBinding> binding;  // By default each stage has its own, from 0.240.
  uint32_t max_size = 256;                   // Of the block, in bytes; at most 16,384.
  std::string name = "preshader";            // Starts each identifier in the C header.

  PreshaderTarget into = PreshaderTarget::kOwnBlock;
  uint32_t offset = 0;            // The least, in a block that has other members.
  uint32_t max_push_size = 128;   // Of all push constants together. It replaces `max_size` there.
  std::vector<std::string> from;  // The blocks that it may read. None is all but storage buffers.
};

// The rules of files, as docs/rules-files.md describes them. Each is checked as it is loaded.
// Copies share them, and any number of threads may use them at once.
class SPVFOLD_API RuleSet {
 public:
  RuleSet() noexcept = default;
  // Takes UTF-8; `file_name` is for messages. The rules of `earlier` come first.
  RuleSet(std::string_view text, std::string_view file_name, const RuleSet& earlier = {}) noexcept;

  // Empty if all were loaded. Otherwise folding with it fails.
  std::string_view error() const noexcept;

 private:
  friend struct RuleSetAccess;
  struct State;
  std::shared_ptr<const State> state_;
};

struct Options {
  FloatMode float_mode = FloatMode::kModule;
  std::vector<std::string> disabled_rules;
  std::string cpu_path = "auto";  // "auto", "reference" or a vector target. It changes no result.

  std::vector<NamedValue> values;      // Where two overlap, the later one counts.
  bool ignore_unknown_names = false;   // For values that several modules share.
  bool freeze_spec_constants = false;  // Bakes the default of each one that is given no value.

  ReportFormat report = ReportFormat::kNone;
  std::string report_name;  // What the report calls the module.

  PreshaderOptions preshader;

  // Drops the descriptors and push constants that the result does not use.
  bool remove_unused_resources = false;

  Effort effort = Effort::kFull;
  RuleSet rules;  // They come before ours.
};

enum class Severity { kWarning, kError };

struct Diagnostic {
  Severity severity = Severity::kError;
  std::string message;
};

struct Result {
  bool ok = false;              // If not, `diagnostics` holds an error and `words` is empty.
  std::vector<uint32_t> words;  // In the host's byte order.
  std::vector<Diagnostic> diagnostics;
  std::string report;  // If the options ask for one. docs/report.md describes it.

  // If the options ask for a preshader: the same function as a compute module, and as C.
  std::vector<uint32_t> preshader;
  std::string preshader_header;

  std::string reads;  // From FoldPipelines: the resources and members that are still read, as JSON.
};

// Laid out as VkSpecializationMapEntry.
struct SpecializationEntry {
  uint32_t spec_id = 0;
  uint32_t offset = 0;
  size_t size = 0;
};

// The members of a VkSpecializationInfo, in order. As in Vulkan, a bool takes four bytes, and an
// entry whose SpecId the module lacks has no effect.
struct Specialization {
  uint32_t entry_count = 0;
  const void* entries = nullptr;  // Of VkSpecializationMapEntry or SpecializationEntry.
  size_t data_size = 0;
  const void* data = nullptr;
};

enum class ConstantKind { kSpecialization, kPushConstant, kUniform };

// Something that can be baked.
struct ConstantInfo {
  ConstantKind kind = ConstantKind::kSpecialization;
  std::string name;
  std::string number;         // The name that survives stripping: "7", "push.2" or "0.1.2".
  std::string type;           // As in GLSL.
  std::string default_value;  // JSON. Empty for a member of a block.
};

struct RuleInfo {
  std::string name;
  std::string instructions;  // The opcodes that it applies to, separated by spaces.
  std::string needs;         // The float permissions that it needs, separated by spaces.
  std::string summary;
};

// Folds a module of either byte order. It is not validated: a malformed one gives an error, and an
// invalid one an error or an invalid result.
SPVFOLD_API Result Fold(std::span<const uint32_t> words, const Options& options = {}) noexcept;

// The stages of one pipeline, folded together. docs/linking.md describes it.
struct LinkResult {
  bool ok = false;             // If not, `diagnostics` holds an error and `stages` is empty.
  std::vector<Result> stages;  // In the order given. Each has the same preshader.
  std::vector<Diagnostic> diagnostics;
};

// A module that has been read and folded once, from which any number of threads may make variants
// at once. It never changes, keeps its own copy of the words, and is cheap to copy.
class SPVFOLD_API PreparedModule {
 public:
  explicit PreparedModule(std::span<const uint32_t> words) noexcept;

  // Empty if the module could be read. Otherwise every Fold fails with this message.
  std::string_view error() const noexcept;

  // In the order of the module. They live as long as some copy of this object.
  std::span<const ConstantInfo> constants() const noexcept;

  // What spvfold::Fold gives for the same words. `options.values` override `specialization`.
  Result Fold(const Options& options = {},
              const Specialization& specialization = {}) const noexcept;

 private:
  friend struct PreparedAccess;
  struct State;
  std::shared_ptr<const State> state_;
};

// Takes the stages in any order. A value's name needs to be known to one of them.
SPVFOLD_API LinkResult Link(std::span<const PreparedModule> stages,
                            const Options& options = {}) noexcept;

// Each listed variant, with every combination of the axes. The last axis changes fastest.
struct Variants {
  std::vector<std::vector<NamedValue>> listed;  // None is as one without values.
  std::vector<NamedValue> axes;                 // Each value is a JSON array.
};

struct VariantsResult {
  struct Variant {
    std::string values;           // Its own, as a JSON object.
    std::vector<size_t> results;  // For each stage, an index.
    std::string pipeline;         // Its name, from FoldPipelines.
  };

  bool ok = false;              // If not, `diagnostics` holds an error and the rest is empty.
  std::vector<Result> results;  // One for each code, with the report of its first variant.
  std::vector<Variant> variants;
  std::vector<Diagnostic> diagnostics;
};

// Calls work(0) to work(count - 1), on any threads, and returns when they all have.
using ForEach = std::function<void(size_t count, const std::function<void(size_t)>& work)>;

// Makes the variants of one module, or of several stages, which are linked. Without `for_each`,
// the calling thread makes them all. docs/variants.md describes it.
SPVFOLD_API VariantsResult FoldVariants(std::span<const PreparedModule> stages,
                                        const Variants& variants, const Options& options = {},
                                        const ForEach& for_each = {}) noexcept;

// Gives the module that a pipelines file names, or nothing if there is no such file.
using ModuleLoader = std::function<std::optional<PreparedModule>(const std::string& file)>;

// Makes the variants of each pipeline of a file, given as UTF-8; `file_name` is for messages.
// `load` is called once for each module, on this thread. docs/pipelines.md describes it.
SPVFOLD_API VariantsResult FoldPipelines(std::string_view json, std::string_view file_name,
                                         const ModuleLoader& load, const Options& options = {},
                                         const ForEach& for_each = {}) noexcept;

enum class Verdict { kSame, kDifferent, kNotVerified };

// docs/verifier.md describes the comparison.
struct CompareOptions {
  // Floats a and b agree if |a - b| <= absolute + relative * max(|a|, |b|). With both at 0, every
  // bit must match.
  double relative_tolerance = 1e-4;
  double absolute_tolerance = 1e-5;
  uint64_t seed = 1;
  uint32_t invocations = 1024;
  uint64_t step_budget = 1'000'000;  // Scalar operations in one invocation.

  std::vector<NamedValue> values;   // Supplied to both modules, by their names in the first.
  std::vector<uint32_t> preshader;  // Fills its block for the second module.
};

struct Comparison {
  Verdict verdict = Verdict::kNotVerified;
  std::string
      text;  // For a person: the largest differences, a counterexample, or why there is no verdict.
};

// Runs two modules on the same random inputs. Where the first leaves a result undefined, the second
// may give any.
SPVFOLD_API Comparison Compare(std::span<const uint32_t> first, std::span<const uint32_t> second,
                               const CompareOptions& options = {}) noexcept;

// A block that a preshader reads.
struct PreshaderSource {
  bool push_constants = false;  // Otherwise it is the block at `binding`.
  DescriptorBinding binding;
  uint32_t size = 0;  // No byte past it is read.
  std::string name;   // May be empty.
};

// Runs a preshader that was saved as a module. It never changes, and is cheap to copy.
class SPVFOLD_API Preshader {
 public:
  explicit Preshader(std::span<const uint32_t> words) noexcept;

  // Empty if the words are a preshader. Otherwise it has no sources, and every run fails.
  std::string_view error() const noexcept;

  // Where the shader reads its results. With a size of 0 it reads none.
  bool in_push_constants() const noexcept;
  DescriptorBinding binding() const noexcept;
  uint32_t offset() const noexcept;
  uint32_t size() const noexcept;

  // They live as long as some copy of this object.
  std::span<const PreshaderSource> sources() const noexcept;

  // Takes the bytes of each source, in order. False if one of them or `result` is too short, or if
  // its loops pass 2^24 steps.
  [[nodiscard]] bool Run(std::span<const std::span<const std::byte>> sources,
                         std::span<std::byte> result) const noexcept;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// Appends the entries of a values file, given as UTF-8; `file_name` is for messages. On failure it
// appends nothing, and the result's diagnostics give the line and the cause.
SPVFOLD_API Result ParseValues(std::string_view json, std::string_view file_name,
                               std::vector<NamedValue>& values) noexcept;

// The rule table, in order.
SPVFOLD_API std::vector<RuleInfo> ListRules();
// With those of the set first.
SPVFOLD_API std::vector<RuleInfo> ListRules(const RuleSet& rules);

}  // namespace spvfold
