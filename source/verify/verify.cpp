#include "verify/verify.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "support/float_state.h"
#include "verify/comparison.h"
#include "verify/specialization.h"

namespace spvfold::verify {
namespace {

constexpr uint64_t kMaxFootprint = uint64_t{512} << 20;
constexpr uint32_t kVariantShare = 8;

Status CheckPorts(const std::vector<Port>& first, const std::vector<Port>& second) {
  for (const Port& port : first) {
    const auto other = std::ranges::find(second, port.key, &Port::key);
    if (other == second.end()) continue;
    if (other->scalar.kind != port.scalar.kind || other->scalar.width != port.scalar.width) {
      return Status::Error("the modules give " + port.path + " different types");
    }
  }
  return {};
}

Status CheckInterfaces(const Program& first, const Program& second) {
  if (first.workgroup_size != second.workgroup_size) {
    return Status::Error("the modules have different workgroup sizes");
  }
  if (Status status = CheckPorts(first.inputs, second.inputs); !status.ok()) return status;
  return CheckPorts(first.outputs, second.outputs);
}

Status LocateLeaves(const Module& module, const Program& program, std::span<const FixedLeaf> leaves,
                    Inputs::FixedValues& values) {
  const Types& types = program.types;
  std::unordered_map<Id, const Instruction*> globals;
  std::unordered_set<Id> used;
  for (const Instruction& global : module.globals()) globals[global.result] = &global;
  for (const Resource& resource : program.resources) used.insert(resource.variable);
  for (const FixedLeaf& leaf : leaves) {
    const Instruction* const variable = globals[leaf.variable];
    if (variable == nullptr) return Status::Error("a fixed value has no variable");
    Place place = ResourcePlace(types, *variable);
    for (uint32_t index : leaf.path) {
      if (index >= types[place.type].count && types[place.type].op != Op::OpTypeRuntimeArray) {
        return Status::Error("a fixed value lies outside its variable");
      }
      place = types.Child(place, index);
    }
    // Another entry point's block may have the same binding.
    if (used.contains(leaf.variable))
      values[{ResourceKey(module, *variable), place.offset}] = leaf.bits;
  }
  return {};
}

// Both modules under one specialization, ready to run.
struct Pair {
  Pair(const Module& first, const Module& second) : programs{Program(first), Program(second)} {}

  Program programs[2];
  std::optional<Inputs> inputs;
  std::vector<Machine> machines;
};

class Verifier {
 public:
  explicit Verifier(const Options& options) : options_(options) {}

  // Makes it a stage of a pipeline. `upstream` is null for the first.
  void Chain(Pair* upstream, bool feeds, std::vector<double> constants) {
    constants_ = std::move(constants);
    upstream_ = upstream;
    feeds_ = feeds;
  }

  // For the next stage to run on, once this one has been compared. Null if it cannot be modelled.
  Pair* feeder() const { return feeder_.get(); }

  Report Run(std::span<const uint32_t> first, std::span<const uint32_t> second) {
    const Status status = CompareModules(first, second);
    Report& report = findings_.report;
    if (findings_.has_fault()) {
      report.verdict = Verdict::kDifferent;
      return report;
    }
    report.verdict = status.ok() ? Verdict::kSame : Verdict::kNotVerified;
    report.reason = status.message();
    return report;
  }

 private:
  bool pinned() const { return options_.allowance == Allowance::kRounding && !options_.exact(); }

  static std::string NameOf(int side) {
    return side == 0 ? "the first module" : "the second module";
  }

  Status CompareModules(std::span<const uint32_t> first, std::span<const uint32_t> second) {
    for (int side : {0, 1}) {
      const Status status = modules_[side].Parse(side == 0 ? first : second);
      if (!status.ok())
        return Status::Error("cannot read " + NameOf(side) + ": " + status.message());
      if (modules_[side].entry_points().empty()) {
        return Status::Error(NameOf(side) + " has no entry point");
      }
    }
    if (constants_.empty()) AddFloatConstants(modules_[0], constants_);
    if (!options_.preshader.empty()) {
      const Status status = ReadProgram(options_.preshader, preshader_.emplace());
      if (!status.ok()) return Status::Error("cannot read the preshader: " + status.message());
    }
    const std::vector<EntryPoint>& others = modules_[1].entry_points();
    if (modules_[0].entry_points().size() != others.size()) {
      return Status::Error("the modules have different entry points");
    }
    Status first_failure;
    for (const EntryPoint& entry : modules_[0].entry_points()) {
      const auto other = std::ranges::find_if(others, [&](const EntryPoint& candidate) {
        return candidate.model == entry.model &&
               (others.size() == 1 || candidate.name == entry.name);
      });
      if (other == others.end()) return Status::Error("the modules have different entry points");
      entries_[0] = &entry;
      entries_[1] = &*other;
      const Status status = CompareEntryPoints();
      if (first_failure.ok()) first_failure = status;
    }
    return first_failure;
  }

  Status CompareEntryPoints() {
    const uint64_t compared_before = ValuesCompared();
    const std::vector<Specialization> all =
        ChooseSpecializations(modules_[0], modules_[1], options_);
    stores_results_ = false;
    interfaces_ = {};
    Status status = CompareUnder(all[0], 1);
    // Nothing says that a varied value is one that the shader was written for, so such a run can
    // only add a difference.
    for (size_t i = 1; i < all.size() && status.ok() && interfaces_.ok() && !findings_.has_fault();
         ++i) {
      std::ignore = CompareUnder(all[i], kVariantShare);
    }
    if (!status.ok()) return status;
    if (!interfaces_.ok()) return interfaces_;
    if (findings_.stalled_trials != 0) {
      return Status::Error("the second module runs past the step budget where the first does not");
    }
    if (stores_results_ && !feeds_ && ValuesCompared() == compared_before) {
      return Status::Error("no input gave the first module a defined result");
    }
    return {};
  }

  Status Prepare(int side, const Specialization& specialization, Program& program) const {
    LowerOptions options{&FindBatchKernels(options_.cpu_path),
                         specialization,
                         options_.exact(),
                         whole_,
                         pinned(),
                         feeds_};
    for (const auto& [id, bits] : options_.unnumbered[side]) options.unnumbered[id] = bits;
    Status status = Lower(modules_[side], *entries_[side], options, program);
    if (status.ok() && Machine::Footprint(program) > kMaxFootprint) {
      status = Status::Error("so much code or data");
    }
    if (status.ok()) return status;
    return Status::Error("cannot model " + status.message() + " in " + NameOf(side));
  }

  // Runs one `share` of the invocations. The quick formulas for `normalize` and the like round
  // otherwise than folding does, so a difference must show without them too.
  Status CompareUnder(const Specialization& specialization, uint32_t share) {
    const Findings before = findings_;
    whole_ = false;
    Status status = CompareOnce(specialization, share);
    if (!pinned() || before.has_fault() || !findings_.has_fault()) return status;
    findings_ = before;
    whole_ = true;
    return CompareOnce(specialization, share);
  }

  Status CompareOnce(const Specialization& specialization, uint32_t share) {
    auto pair = std::make_unique<Pair>(modules_[0], modules_[1]);
    auto& [first, second] = pair->programs;
    Inputs::FixedValues fixed;
    Status status = Prepare(0, specialization, first);
    if (status.ok()) status = Prepare(1, specialization, second);
    if (status.ok()) status = interfaces_ = CheckInterfaces(first, second);
    if (status.ok()) status = LocateLeaves(modules_[0], first, options_.leaves, fixed);
    if (!status.ok()) return status;
    stores_results_ |= first.stores_results;

    Report& report = findings_.report;
    const bool had_example = report.counterexample.has_value();
    const Inputs& inputs = pair->inputs.emplace(options_, modules_[0], first, std::move(fixed),
                                                constants_, preshader_ ? &*preshader_ : nullptr,
                                                upstream_ ? &*upstream_->inputs : nullptr);
    pair->machines.reserve(2);
    for (int side : {0, 1})
      pair->machines.emplace_back(pair->programs[side], inputs,
                                  upstream_ ? &upstream_->machines[side] : nullptr);
    status = Comparison(pair->programs, std::span(pair->machines).first<2>(), inputs, options_,
                        findings_)
                 .Run(share);
    if (feeds_ && !feeder_) feeder_ = std::move(pair);
    if (report.counterexample && !had_example) {
      const std::vector<NamedValue> values = NameSpecialization(modules_[0], specialization);
      std::vector<NamedValue>& shown = report.counterexample->inputs;
      shown.insert(shown.begin(), values.begin(), values.end());
    }
    return status;
  }

  // Discards count only where nothing else ever came out.
  uint64_t ValuesCompared() const {
    const std::vector<OutputReport>& outputs = findings_.report.outputs;
    uint64_t count = 0;
    for (const OutputReport& output : outputs) {
      if (output.name != kDiscardName || outputs.size() == 1) count += output.compared;
    }
    return count;
  }

  const Options& options_;
  Module modules_[2];
  const EntryPoint* entries_[2] = {};
  std::optional<preshader::Program> preshader_;
  std::vector<double> constants_;
  Pair* upstream_ = nullptr;
  bool feeds_ = false;
  bool whole_ = false;  // See LowerOptions.
  std::unique_ptr<Pair> feeder_;
  Findings findings_;
  bool stores_results_ = false;
  Status interfaces_;  // Whether they matched under the latest specialization.
};

}  // namespace

Report Compare(std::span<const uint32_t> first, std::span<const uint32_t> second,
               const Options& options) {
  const DefaultFloatState float_state;
  return Verifier(options).Run(first, second);
}

std::vector<Report> ComparePipelines(std::span<const StagePair> stages) {
  const DefaultFloatState float_state;
  std::map<std::pair<ExecutionModel, size_t>, size_t> order;
  std::vector<double> constants;
  for (size_t i = 0; i < stages.size(); ++i) {
    Module module;
    const bool read = module.Parse(stages[i].first).ok() && !module.entry_points().empty();
    if (read) AddFloatConstants(module, constants);
    const ExecutionModel model = read ? module.entry_points()[0].model : ExecutionModel::Vertex;
    order[{model == ExecutionModel::Fragment ? ExecutionModel{INT32_MAX} : model, i}] = i;
  }

  std::vector<Report> reports(stages.size(), {.reason = "the stage before it cannot be modelled"});
  std::deque<Verifier> verifiers;
  Pair* upstream = nullptr;
  for (const auto& [place, i] : order) {
    const bool feeds =
        verifiers.size() + 1 < stages.size() && place.first != ExecutionModel::TaskEXT;
    Verifier& verifier = verifiers.emplace_back(stages[i].options);
    verifier.Chain(upstream, feeds, constants);
    reports[i] = verifier.Run(stages[i].first, stages[i].second);
    upstream = verifier.feeder();
    if (feeds && upstream == nullptr) break;
  }
  return reports;
}

}  // namespace spvfold::verify
