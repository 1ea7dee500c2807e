#include "driver/input.h"

#include <optional>
#include <utility>

#include "preshader/sources.h"
#include "support/float_state.h"
#include "support/limits.h"

namespace spvfold::driver {
namespace {

void ListLeaves(const bake::BakedPart& part, SuppliedValues::Leaf& leaf,
                std::vector<SuppliedValues::Leaf>& leaves) {
  if (part.parts.empty()) leaves.push_back({leaf.variable, leaf.path, part.bits});
  for (const bake::BakedPart& inner : part.parts) {
    leaf.path.push_back(inner.index);
    ListLeaves(inner, leaf, leaves);
    leaf.path.pop_back();
  }
}

bool IsSwapped(std::span<const uint32_t> words) {
  return !words.empty() && words[0] == grammar::SwapBytes(grammar::kMagicNumber);
}

LinkResult Refusal(const std::string& message) {
  return {.diagnostics = {{Severity::kError, message}}};
}

}  // namespace

std::vector<Diagnostic> UnknownToAll(std::span<const NamedInput> inputs, const Options& options) {
  if (options.ignore_unknown_names) return {};
  bake::UnknownToAll unknown;
  std::vector<const ir::Module*> modules;
  for (const auto& [input, name] : inputs) {
    if (!input->CanBake().ok()) continue;
    if (!options.values.empty()) unknown.Add(input->UnknownNames(options), input->constants());
    modules.push_back(&input->module());
  }
  std::vector<Diagnostic> errors;
  for (std::string& message : unknown.Messages())
    errors.push_back({Severity::kError, std::move(message)});
  std::vector<std::string> sources;
  preshader::NumberSources(modules, options.preshader.from, sources);
  for (const std::string& name : sources)
    errors.push_back({Severity::kError, preshader::DescribeUnknownSource(modules, name)});
  return errors;
}

std::vector<uint32_t> InHostOrder(std::span<const uint32_t> words) {
  std::vector<uint32_t> copy(words.begin(), words.end());
  if (IsSwapped(words)) std::transform(copy.begin(), copy.end(), copy.begin(), grammar::SwapBytes);
  return copy;
}

Input::Input(std::span<const uint32_t> words)
    : words_(InHostOrder(words)), reading_(Read(words_, binary::Bodies::kRegions, module_)) {}

const Input::Described& Input::described() const {
  std::call_once(described_once_, [this] {
    if (!CanBake().ok()) return;
    const DefaultFloatState float_state;
    const ir::Module declared = bake::Declared(module_);
    described_.catalog = bake::MakeCatalog(declared);
    described_.constants = bake::ListConstants(declared, described_.catalog);
  });
  return described_;
}

Status Input::CanBake() const {
  if (!reading_.status.ok() || reading_.unsupported.empty()) return reading_.status;
  return Status::Error("cannot bake values into a module with " + reading_.unsupported);
}

bake::Resolution Input::Resolve(const Options& options,
                                const Specialization& specialization) const {
  if (Status status = CanBake(); !status.ok()) return {std::move(status)};
  const DefaultFloatState float_state;
  return bake::Resolve(module_, described().catalog, options, specialization);
}

bool Input::ResolveValues(const Options& options, const Specialization& specialization,
                          bake::Baking& baking, Result& failure) const {
  const bool bakes =
      !options.values.empty() || options.freeze_spec_constants || specialization.entry_count != 0;
  if (!bakes) return true;
  bake::Resolution resolution = Resolve(options, specialization);
  if (!resolution.status.ok()) failure = Failure(resolution.status.message());
  if (options.ignore_unknown_names) resolution.unknown.clear();
  for (std::string& message : bake::DescribeUnknown(resolution.unknown, described().constants))
    failure.diagnostics.push_back({Severity::kError, std::move(message)});
  baking = std::move(resolution.baking);
  return failure.diagnostics.empty();
}

Result Input::Fold(const Options& options, const Specialization& specialization,
                   Details* details) const {
  bake::Baking baking;
  Result failure;
  if (!ResolveValues(options, specialization, baking, failure)) return failure;
  if (std::optional<Result> refusal = Refuse(words_, reading_, options)) return *refusal;
  const bool specializes = Specializes(module_, baking, options);
  if (details != nullptr) details->specialized = specializes;
  const bool logs = options.report != ReportFormat::kNone;
  Job job{{}, baking, &module_};
  if (!specializes) {
    job.snapshot.module = module_;
  } else if (logs || !options.disabled_rules.empty()) {
    rules::Settings settings;
    if (const Status status = MakeSettings(options, settings); !status.ok())
      return Failure(status.message());
    job.snapshot = driver::Prepare(module_, settings, logs);
  } else {
    // Fresh memory would cost a small variant more than its folding does.
    thread_local Snapshot kept;
    kept = PreparedFor(options.float_mode);
    job.snapshot = std::move(kept);
    Result result = FoldAlone(job, options);
    if (job.snapshot.module.size() <= kMaxKeptNodes) kept = std::move(job.snapshot);
    return result;
  }
  return FoldAlone(job, options, details != nullptr ? &details->reporting : nullptr);
}

const Snapshot& Input::PreparedFor(FloatMode mode) const {
  const bool exact = mode == FloatMode::kExact;
  Snapshot& prepared = prepared_[exact ? 1 : 0];
  std::call_once(once_[exact ? 1 : 0],
                 [&] { prepared = driver::Prepare(module_, {.exact = exact}, /*logs=*/false); });
  return prepared;
}

void Input::Prepare() const {
  if (!described().constants.empty() && CanPrepare(module_)) PreparedFor(FloatMode::kModule);
}

Result Input::Bake(const Options& options) const {
  bake::Baking baking;
  Result failure;
  if (!ResolveValues(options, {}, baking, failure)) return failure;
  if (!status().ok()) return Failure(status().message());
  if (baking.empty()) return {.ok = true, .words = words_};

  Job job{{}, baking};
  const binary::Reading reading = Read(words_, binary::Bodies::kBlocks, job.snapshot.module);
  if (!reading.status.ok()) return Failure(reading.status.message());
  Result baked = BakeOnly(job);
  // Folding inlines, and so can follow pointers that baking alone cannot.
  return baked.ok ? std::move(baked) : Fold(options);
}

std::vector<bake::UnknownName> Input::UnknownNames(const Options& options) const {
  bake::Resolution all = Resolve(options);
  if (all.status.ok()) return std::move(all.unknown);
  // A bad value must not hide the names beside it.
  std::vector<bake::UnknownName> unknown;
  for (const NamedValue& value : options.values) {
    const bake::Resolution one = Resolve({.values = {value}});
    unknown.insert(unknown.end(), one.unknown.begin(), one.unknown.end());
  }
  return unknown;
}

Status Input::Supplied(const Options& options, SuppliedValues& values) const {
  bake::Baking baking;
  Result failure;
  if (!ResolveValues(options, {}, baking, failure)) {
    return Status::Error(failure.diagnostics[0].message);
  }
  // Both lists are in the order of the module.
  auto constant = described().catalog.constants.begin();
  for (const auto& [node, bits] : baking.constants) {
    while (constant->node != node) ++constant;
    values.constants.push_back({module_.source(node).result, constant->spec_id, bits});
  }
  for (const bake::Baking::Variable& variable : baking.variables) {
    SuppliedValues::Leaf leaf{module_.source(variable.node).result};
    ListLeaves(variable.contents, leaf, values.leaves);
  }
  return {};
}

Result FoldWords(std::span<const uint32_t> words, const Options& options) {
  if (!options.values.empty() || options.freeze_spec_constants ||
      options.report != ReportFormat::kNone || IsSwapped(words))
    return Input(words).Fold(options);
  const bake::Baking nothing;
  Job job{{}, nothing};
  const binary::Reading reading = Read(words, binary::Bodies::kRegions, job.snapshot.module);
  std::optional<Result> refusal = Refuse(words, reading, options);
  return refusal ? std::move(*refusal) : FoldAlone(job, options);
}

Status PlacePreshader(std::span<const NamedInput> inputs, PreshaderOptions& options) {
  std::vector<const ir::Module*> modules;
  for (const NamedInput& named : inputs) modules.push_back(&named.input->module());
  preshader::Placement placement;
  Status status = Place(modules, options, /*baked=*/false, placement);
  if (!placement.shared) options.binding = placement.free;
  options.offset = placement.offset;
  std::vector<std::string> unknown;
  options.from = preshader::NumberSources(modules, options.from, unknown);
  return status;
}

LinkResult Link(std::span<const NamedInput> inputs, const Options& options, Reporting* reporting) {
  if (inputs.empty()) return Refusal("there is no stage to link");
  if (std::vector<Diagnostic> unknown = UnknownToAll(inputs, options); !unknown.empty())
    return {.diagnostics = std::move(unknown)};
  Options lenient = options;
  lenient.ignore_unknown_names = true;
  std::vector<bake::Baking> bakings(inputs.size());
  std::vector<Job> jobs;
  for (const auto& [input, name] : inputs) {
    const std::string lead = name.empty() ? "module " + std::to_string(jobs.size() + 1) : name;
    bake::Baking& baking = bakings[jobs.size()];
    Result failure;
    if (!input->status().ok()) return Refusal(lead + ": " + input->status().message());
    if (!input->ResolveValues(lenient, {}, baking, failure))
      return Refusal(lead + ": " + failure.diagnostics[0].message);
    if (!input->reading().unsupported.empty())
      return Refusal(lead + " cannot be linked: it has " + input->reading().unsupported);
    jobs.push_back({{input->module()}, baking, &input->module(), name});
  }
  return FoldLinked(jobs, options, reporting);
}

}  // namespace spvfold::driver
