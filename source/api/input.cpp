#include "api/input.h"

#include <optional>
#include <utility>

#include "api/fold.h"
#include "bake/fold.h"
#include "kernels/path.h"

namespace spvfold::api {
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

}  // namespace

Input::Input(std::span<const uint32_t> words)
    : words_(InHostOrder(words)), reading_(Read(words_, binary::Bodies::kRegions, module_)) {
  if (!reading_.status.ok() || !reading_.unsupported.empty()) return;
  const kernels::DefaultFloatState float_state;
  const ir::Module declared = bake::Declared(module_);
  catalog_ = bake::MakeCatalog(declared);
  constants_ = bake::ListConstants(declared, catalog_);
}

Status Input::CanBake() const {
  if (!reading_.status.ok() || reading_.unsupported.empty()) return reading_.status;
  return Status::Error("cannot bake values into a module with " + reading_.unsupported);
}

bake::Resolution Input::Resolve(const Options& options,
                                const Specialization& specialization) const {
  if (Status status = CanBake(); !status.ok()) return {std::move(status)};
  const kernels::DefaultFloatState float_state;
  return bake::Resolve(module_, catalog_, options, specialization);
}

bool Input::ResolveValues(const Options& options, const Specialization& specialization,
                          bake::Baking& baking, Result& failure) const {
  const bool bakes =
      !options.values.empty() || options.freeze_spec_constants || specialization.entry_count != 0;
  if (!bakes) return true;
  bake::Resolution resolution = Resolve(options, specialization);
  if (!resolution.status.ok()) failure = Failure(resolution.status.message());
  if (options.ignore_unknown_names) resolution.unknown.clear();
  for (std::string& message : bake::DescribeUnknown(resolution.unknown, constants_))
    failure.diagnostics.push_back({Severity::kError, std::move(message)});
  baking = std::move(resolution.baking);
  return failure.diagnostics.empty();
}

Result Input::Fold(const Options& options, const Specialization& specialization,
                   Details* details) const {
  bake::Baking baking;
  Result failure;
  if (!ResolveValues(options, specialization, baking, failure)) return failure;
  const bool plain = options.report == ReportFormat::kNone && !options.preshader.enabled &&
                     options.disabled_rules.empty();
  const bool specializes = !options.preshader.enabled &&
                           bake::Specializes(module_, baking, options.effort == Effort::kQuick);
  if (details != nullptr) details->specialized = specializes;
  if (plain && specializes) return FoldPrepared(PreparedFor(options.float_mode), options, baking);
  ir::Module module = module_;
  return FoldModule(module, reading_, options, baking,
                    details != nullptr ? details->unfinished : nullptr);
}

const bake::Prepared& Input::PreparedFor(FloatMode mode) const {
  const bool exact = mode == FloatMode::kExact;
  bake::Prepared& prepared = prepared_[exact ? 1 : 0];
  std::call_once(once_[exact ? 1 : 0], [&] {
    const kernels::DefaultFloatState float_state;
    prepared.module = module_;
    prepared.controls = bake::Prepare(prepared.module, {.exact = exact});
  });
  return prepared;
}

void Input::Prepare() const {
  if (!constants_.empty() && bake::CanPrepare(module_)) PreparedFor(FloatMode::kModule);
}

Result Input::Bake(const Options& options) const {
  bake::Baking baking;
  Result failure;
  if (!ResolveValues(options, {}, baking, failure)) return failure;
  if (!status().ok()) return Failure(status().message());
  if (baking.empty()) return {.ok = true, .words = words_};

  const kernels::DefaultFloatState float_state;
  ir::Module module;
  const binary::Reading reading = Read(words_, binary::Bodies::kBlocks, module);
  if (!reading.status.ok()) return Failure(reading.status.message());
  bake::Folded baked = BakeOnly(module, baking);
  if (baked.words && baked.status.ok()) return {.ok = true, .words = std::move(*baked.words)};
  // Folding inlines, and so can follow pointers that baking alone cannot.
  module = module_;
  return FoldModule(module, reading_, options, baking);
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
  auto constant = catalog_.constants.begin();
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

}  // namespace spvfold::api
