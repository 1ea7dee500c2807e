#include "driver/project.h"

#include <set>

#include "bake/json.h"
#include "driver/entry_point.h"
#include "preshader/sources.h"

namespace spvfold::driver {
namespace {

Status In(const std::string& origin, const Status& status) {
  return status.ok() ? status : Status::Error(origin + ": " + status.message());
}

std::vector<NamedInput> InputsOf(const Pipeline& pipeline) {
  std::vector<NamedInput> inputs;
  for (const Pipeline::Stage& stage : pipeline.stages) inputs.push_back({stage.input, stage.file});
  return inputs;
}

Status CheckNames(std::span<const NamedInput> inputs, const Options& options) {
  const std::vector<Diagnostic> errors = UnknownToAll(inputs, options);
  return errors.empty() ? Status() : Status::Error(errors[0].message);
}

// With one value for each name that any variant has.
void AddNames(const bake::VariantSet& variants, Options& options) {
  std::set<std::string> seen;
  for (size_t i = 0; i < variants.size(); ++i) {
    for (NamedValue& value : variants[i]) {
      if (seen.insert(value.name).second) options.values.push_back(std::move(value));
    }
  }
}

Status AddOwn(const Pipeline& pipeline, bake::VariantSet& variants) {
  for (const NamedValue& axis : pipeline.axes) {
    const Status status = variants.AddAxis(axis.name, axis.value, R"("vary")");
    if (!status.ok()) return In(R"("vary" of `)" + bake::Printable(axis.name) + "`", status);
  }
  return variants.AddToEach(pipeline.values);
}

Status Settle(Pipeline& pipeline, const Options& options, const bake::VariantSet& common) {
  bake::VariantSet own;
  Status status = AddOwn(pipeline, own);
  if (status.ok()) status = AddOwn(pipeline, pipeline.variants = common);
  if (!status.ok()) return status;
  Options named{.ignore_unknown_names = options.ignore_unknown_names};
  if (pipeline.names_sources) named.preshader = pipeline.preshader;
  AddNames(own, named);
  return CheckNames(InputsOf(pipeline), named);
}

}  // namespace

Status Project::Bind(const Load& load, Pipeline::Stage& stage) {
  const Input* whole = nullptr;
  if (Status status = load(stage.file, whole); !status.ok()) return status;
  if (!whole->status().ok()) return whole->status();
  const Input*& input = by_entry_[{whole, stage.entry}];
  if (input == nullptr) {
    if (const std::string& unknown = whole->reading().unsupported; !unknown.empty())
      return Status::Error("it cannot be part of a pipeline, since it has " + unknown);
    std::vector<uint32_t> words;
    if (Status status = SelectEntryPoint(whole->module(), stage.entry, words); !status.ok())
      return status;
    input = words.empty() ? whole : &entry_points_.emplace_back(words);
  }
  stage.input = input;
  return {};
}

// The room in the push constants decides how the position is computed, and a depth pass must agree
// with its colour pass.
Status Project::AgreeOnOffsets() {
  std::map<const Input*, uint32_t> offsets;
  std::vector<std::pair<Pipeline*, const Input*>> pushed;
  for (Pipeline& pipeline : pipelines) {
    if (!pipeline.preshader.enabled) continue;
    PreshaderOptions placed = pipeline.preshader;
    if (const Status status = PlacePreshader(InputsOf(pipeline), placed); !status.ok())
      return In(pipeline.origin, status);
    for (const Pipeline::Stage& stage : pipeline.stages) {
      if (placed.into != PreshaderTarget::kPushConstants || !stage.input->module().has_position)
        continue;
      offsets[stage.input] = std::max(offsets[stage.input], placed.offset);
      pushed.emplace_back(&pipeline, stage.input);
    }
  }
  for (const auto& [pipeline, input] : pushed)
    pipeline->preshader.offset = std::max(pipeline->preshader.offset, offsets[input]);
  return {};
}

Status Project::Open(const Load& load, const Options& options, const bake::VariantSet& common) {
  std::vector<NamedInput> all;
  std::set<const Input*> seen;
  for (Pipeline& pipeline : pipelines) {
    for (Pipeline::Stage& stage : pipeline.stages) {
      if (const Status status = Bind(load, stage); !status.ok())
        return In(pipeline.origin + ": " + stage.file, status);
      if (seen.insert(stage.input).second) all.push_back({stage.input});
    }
    if (const Status status = Settle(pipeline, options, common); !status.ok())
      return In(pipeline.origin, status);
  }
  Options named = options;
  AddNames(common, named);
  const Status status = CheckNames(all, named);
  return status.ok() ? AgreeOnOffsets() : status;
}

}  // namespace spvfold::driver
