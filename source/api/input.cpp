#include "api/input.h"

#include <optional>
#include <utility>

#include "api/fold.h"
#include "kernels/path.h"
#include "passes/pipeline.h"

namespace spvfold::api {
namespace {

void ListLeaves(const passes::BakedPart& part, SuppliedValues::Leaf& leaf,
                std::vector<SuppliedValues::Leaf>& leaves) {
  if (part.parts.empty()) leaves.push_back({leaf.variable, leaf.path, part.bits});
  for (const passes::BakedPart& inner : part.parts) {
    leaf.path.push_back(inner.index);
    ListLeaves(inner, leaf, leaves);
    leaf.path.pop_back();
  }
}

}  // namespace

Input::Input(std::span<const uint32_t> words)
    : words_(InHostOrder(words)), reading_(Read(words_, binary::Bodies::kRegions, module_)) {
  if (!reading_.status.ok() || !reading_.unsupported.empty()) return;
  const kernels::DefaultFloatState float_state;
  const ir::Module declared = Declared(module_);
  catalog_ = MakeCatalog(declared);
  constants_ = ListConstants(declared, catalog_);
}

Status Input::CanBake() const {
  if (!reading_.status.ok() || reading_.unsupported.empty()) return reading_.status;
  return Status::Error("cannot bake values into a module with " + reading_.unsupported);
}

bool Input::ResolveValues(const Options& options, const Specialization& specialization,
                          passes::Baking& baking, Result& failure) const {
  const bool bakes =
      !options.values.empty() || options.freeze_spec_constants || specialization.entry_count != 0;
  if (!bakes) return true;
  const kernels::DefaultFloatState float_state;
  Resolution resolution{CanBake()};
  if (resolution.status.ok()) resolution = Resolve(module_, catalog_, options, specialization);
  if (!resolution.status.ok()) failure = Failure(resolution.status.message());
  if (options.ignore_unknown_names) resolution.unknown.clear();
  for (const UnknownName& unknown : resolution.unknown) {
    failure.diagnostics.push_back({Severity::kError, DescribeUnknown(unknown, constants_)});
  }
  baking = std::move(resolution.baking);
  return failure.diagnostics.empty();
}

Result Input::Fold(const Options& options, const Specialization& specialization) const {
  passes::Baking baking;
  Result failure;
  if (!ResolveValues(options, specialization, baking, failure)) return failure;
  ir::Module module = module_;
  return FoldModule(module, reading_, options, baking);
}

Result Input::Bake(const Options& options) const {
  passes::Baking baking;
  Result failure;
  if (!ResolveValues(options, {}, baking, failure)) return failure;
  if (!status().ok()) return Failure(status().message());
  if (baking.empty()) return {.ok = true, .words = words_};

  const kernels::DefaultFloatState float_state;
  ir::Module module;
  const binary::Reading reading = Read(words_, binary::Bodies::kBlocks, module);
  if (!reading.status.ok()) return Failure(reading.status.message());
  std::optional<passes::Folded> baked = BakeOnly(module, baking);
  if (baked && baked->status.ok()) return {.ok = true, .words = std::move(baked->words)};
  // Folding inlines, and so can follow pointers that baking alone cannot.
  module = module_;
  return FoldModule(module, reading_, options, baking);
}

std::vector<UnknownName> Input::UnknownNames(const Options& options) const {
  const kernels::DefaultFloatState float_state;
  Resolution all = Resolve(module_, catalog_, options, {});
  if (all.status.ok()) return std::move(all.unknown);
  // A bad value must not hide the names beside it.
  std::vector<UnknownName> unknown;
  for (const NamedValue& value : options.values) {
    const Resolution one = Resolve(module_, catalog_, {.values = {value}}, {});
    unknown.insert(unknown.end(), one.unknown.begin(), one.unknown.end());
  }
  return unknown;
}

Status Input::Supplied(const Options& options, SuppliedValues& values) const {
  passes::Baking baking;
  Result failure;
  if (!ResolveValues(options, {}, baking, failure)) {
    return Status::Error(failure.diagnostics[0].message);
  }
  // Both lists are in the order of the module.
  auto constant = catalog_.constants.begin();
  for (const auto& [node, bits] : baking.constants) {
    while (constant->node != node) ++constant;
    values.constants.push_back({module_.source(node).result, constant->spec_id, bits});
  }
  for (const passes::Baking::Variable& variable : baking.variables) {
    SuppliedValues::Leaf leaf{module_.source(variable.node).result};
    ListLeaves(variable.contents, leaf, values.leaves);
  }
  return {};
}

}  // namespace spvfold::api
