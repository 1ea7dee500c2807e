#include "ir/float_controls.h"

#include <algorithm>
#include <optional>

#include "ir/annotations.h"
#include "ir/constants.h"

namespace spvfold::ir {
namespace {

FloatControls EveryMode(std::initializer_list<eval::Rounding> roundings) {
  FloatControls controls;
  controls.defaults.fill(0);
  for (const eval::Rounding rounding : roundings) {
    for (const bool flush : {false, true}) controls.modes.emplace_back().fill({rounding, flush});
  }
  return controls;
}

FloatControls ControlsOf(const Module& module, std::span<const Id> execution_modes) {
  if (module.has_unknown_modes) return UnknownControls();
  FloatControls controls;
  FloatControls::Modes modes{};
  std::optional<std::array<Permissions, 3>> declared;
  controls.defaults.fill(module.is_kernel ? 0 : kFastMath);
  for (const Id id : execution_modes) {
    const std::span<const uint32_t> words = module.instruction(module.source(id).offset);
    if (words.size() < 4) continue;
    const int width = eval::WidthIndex(static_cast<int>(words[3]));
    switch (static_cast<ExecutionMode>(words[2])) {
      case ExecutionMode::SignedZeroInfNanPreserve:
        controls.defaults[width] &= ~kFiniteUnsigned;
        break;
      case ExecutionMode::DenormFlushToZero:
        modes[width].flush_denormals = true;
        break;
      case ExecutionMode::RoundingModeRTZ:
        modes[width].rounding = eval::Rounding::kTowardZero;
        break;
      case ExecutionMode::RoundingModeRTPINTEL:
        modes[width].rounding = eval::Rounding::kTowardPositive;
        break;
      case ExecutionMode::RoundingModeRTNINTEL:
        modes[width].rounding = eval::Rounding::kTowardNegative;
        break;
      case ExecutionMode::FPFastMathDefault: {
        // Once one type has a default, the others have no flags.
        if (!declared) declared.emplace();
        const Type& type = module.type(module.operand(id, 1));
        const uint64_t mask =
            SplatBits(module, module.canonical(module.operand(id, 2))).value_or(0);
        if (type.is(eval::Kind::kFloat)) {
          (*declared)[eval::WidthIndex(type.shape.width)] = FromFastMathMask(mask);
        }
        break;
      }
      default:
        break;
    }
  }
  if (declared) controls.defaults = *declared;
  for (size_t i = 0; i < modes.size(); ++i) {
    // Rounding downward gives x + -x another sign, which the identities that need only kNoFlush
    // take for granted too.
    const bool usual = modes[i].rounding != eval::Rounding::kTowardNegative;
    if (!modes[i].flush_denormals && usual) controls.defaults[i] |= kNoFlush;
  }
  controls.modes = {modes};
  return controls;
}

}  // namespace

bool FloatControls::Include(const FloatControls& other) {
  const std::array<Permissions, 3> before = defaults;
  const size_t known = modes.size();
  for (size_t i = 0; i < defaults.size(); ++i) defaults[i] &= other.defaults[i];
  for (const Modes& mode : other.modes) {
    if (std::find(modes.begin(), modes.end(), mode) == modes.end()) modes.push_back(mode);
  }
  return defaults != before || modes.size() != known;
}

std::map<Id, FloatControls> ControlsOfEntryPoints(const Module& module) {
  std::map<Id, std::vector<Id>> modes;
  for (const Id id : module.preamble) {
    const Op op = module[id].op;
    if (op == Op::OpEntryPoint) modes[module.operand(id, 0)];
    if (op == Op::OpExecutionMode || op == Op::OpExecutionModeId)
      modes[module.operand(id, 0)].push_back(id);
  }
  std::map<Id, FloatControls> controls;
  for (const auto& [function, own] : modes) controls[function] = ControlsOf(module, own);
  return controls;
}

FloatControls StrictestControls(const Module& module) {
  if (module.is_kernel) return ControlsOf(module, {});
  return EveryMode({eval::Rounding::kNearestEven, eval::Rounding::kTowardZero});
}

FloatControls UnknownControls() {
  return EveryMode({eval::Rounding::kNearestEven, eval::Rounding::kTowardZero,
                    eval::Rounding::kTowardPositive, eval::Rounding::kTowardNegative});
}

Permissions DeclaredPermissions(const Module& module, const FloatControls& controls, Id id) {
  Permissions permissions = 0xff;
  for (const Id value : {id, module.operand(id, 0)}) {
    const Type& type = module.type_of(value);
    if (type.is(eval::Kind::kFloat)) {
      permissions &= controls.defaults[eval::WidthIndex(type.shape.width)];
    } else if (type.numeric && type.shape.kind > eval::Kind::kFloat) {
      permissions &= kNoFlush;
    }
  }
  const Attributes attributes = module[id].attributes;
  if (attributes.has(Attributes::kHasFastMath)) {
    permissions = (permissions & kNoFlush) | attributes.fast_math;
  }
  if (attributes.has(Attributes::kNoContraction | Attributes::kFeedsPrecise)) {
    permissions &= kFiniteUnsigned | kNoFlush;
  }
  return permissions;
}

}  // namespace spvfold::ir
