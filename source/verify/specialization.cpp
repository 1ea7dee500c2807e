#include "verify/specialization.h"

#include <algorithm>
#include <set>

#include "verify/difference.h"
#include "verify/random.h"

namespace spvfold::verify {
namespace {

constexpr uint32_t kVariants = 4;
constexpr size_t kMaxModes = 16;

struct SpecConstant {
  Id id = 0;
  Scalar scalar;
  uint64_t bits = 0;
  bool defaults_differ = false;
};

// Where constants share a SpecId, the largest default stands for all: a workgroup size of 1 is
// usually a placeholder beside the real one.
std::map<uint32_t, SpecConstant> SpecConstants(const Module& module) {
  Types types(module);
  std::map<uint32_t, SpecConstant> constants;
  for (const Instruction& in : module.globals()) {
    if (in.op == Op::OpTypeBool || in.op == Op::OpTypeInt || in.op == Op::OpTypeFloat) {
      if (!types.Declare(in, 0).ok()) return {};
    }
    const std::optional<uint32_t> spec_id = module.Find(in.result, Decoration::SpecId);
    if (!spec_id || !types[in.type].is_scalar()) continue;
    const Scalar scalar = types[in.type].scalar;
    const uint64_t literal = uint64_t{in.operand(1)} << 32 | in.operand(0);
    const uint64_t bits =
        in.op == Op::OpSpecConstantTrue ? 1 : literal & eval::LowBits(scalar.width);
    SpecConstant& entry =
        constants.try_emplace(*spec_id, SpecConstant{in.result, scalar, bits}).first->second;
    entry.defaults_differ |= entry.bits != bits;
    entry.bits = std::max(entry.bits, bits);
  }
  return constants;
}

// The values that each id is switched on or tested for, which a random choice would seldom hit.
std::map<Id, std::set<uint64_t>> Modes(const Module& module) {
  std::map<Id, uint64_t> literals;
  std::map<Id, std::set<uint64_t>> modes;
  const auto note_test = [&](Op op, Id a, Id b) {
    if (op != Op::OpIEqual && op != Op::OpINotEqual) return;
    if (literals.contains(a)) std::swap(a, b);
    if (literals.contains(b)) modes[a].insert(literals[b]);
  };
  for (const Instruction& in : module.globals()) {
    if (in.op == Op::OpConstant)
      literals[in.result] = uint64_t{in.operand(1)} << 32 | in.operand(0);
    if (in.op == Op::OpSpecConstantOp)
      note_test(static_cast<Op>(in.operand(0)), in.operand(1), in.operand(2));
  }
  for (const auto& [id, function] : module.functions()) {
    for (const SourceBlock& block : function.blocks) {
      for (const Instruction& in : block.instructions) {
        note_test(in.op, in.operand(0), in.operand(1));
        if (in.op != Op::OpSwitch) continue;
        for (const SwitchCase& each : module.Cases(in)) modes[in.operand(0)].insert(each.value);
      }
    }
  }
  return modes;
}

// Sizes must still fit one another, so most integers stay and the rest stay near.
uint64_t Vary(const SpecConstant& constant, uint64_t random) {
  const uint64_t bits = constant.bits;
  if (constant.scalar.kind == eval::Kind::kBool) return random & 1;
  if (constant.scalar.is_float()) {
    const double value = eval::ToDouble(bits, constant.scalar.width);
    return eval::FromDouble((value == 0 ? 1 : value) * (0.25 + 1.5 * Fraction(random)),
                            constant.scalar.width);
  }
  if (bits <= 1) return bits + random % 3;
  return random % 4 == 0 ? bits * 2 : bits;
}

}  // namespace

std::vector<Specialization> ChooseSpecializations(const Module& first, const Module& second,
                                                  const Options& options) {
  std::map<uint32_t, SpecConstant> free = SpecConstants(first);
  const std::map<uint32_t, SpecConstant> others = SpecConstants(second);
  if (options.frozen) free.clear();
  if (options.second_may_freeze) {
    std::erase_if(free, [&](const auto& entry) { return !others.contains(entry.first); });
  }

  Specialization defaults;
  for (const FixedConstant& fixed : options.constants) {
    defaults[fixed.spec_id] = fixed.bits;
    free.erase(fixed.spec_id);
  }
  for (const auto& [spec_id, constant] : free) {
    if (constant.defaults_differ) defaults[spec_id] = constant.bits;
  }
  std::vector<Specialization> all(free.empty() ? 1 : 1 + kVariants, defaults);
  for (size_t variant = 1; variant < all.size(); ++variant) {
    for (const auto& [spec_id, constant] : free) {
      // The first variant moves every constant, so that none is only ever seen at its default.
      uint64_t bits = Vary(constant, Mix(Mix(options.seed, variant), spec_id));
      if (variant == 1 && bits == constant.bits) {
        bits =
            constant.scalar.kind == eval::Kind::kBool ? bits ^ 1 : std::max<uint64_t>(bits * 2, 1);
      }
      all[variant][spec_id] = bits;
    }
  }
  if (free.empty()) return all;

  // Round n gives each constant its nth mode.
  std::map<Id, std::set<uint64_t>> modes = Modes(first);
  for (const auto& [spec_id, constant] : free) {
    size_t round = 1 + kVariants;
    for (uint64_t bits : modes[constant.id]) {
      if (bits == constant.bits || round > kVariants + kMaxModes) continue;
      if (round == all.size()) all.push_back(defaults);
      all[round++][spec_id] = bits;
    }
  }

  return all;
}

std::vector<NamedValue> NameSpecialization(const Module& module,
                                           const Specialization& specialization) {
  std::vector<NamedValue> values;
  for (const auto& [spec_id, constant] : SpecConstants(module)) {
    const auto it = specialization.find(spec_id);
    if (it == specialization.end()) continue;
    const std::string name = module.Name(constant.id);
    values.push_back({name.empty() ? "SpecId " + std::to_string(spec_id) : name,
                      Format(constant.scalar, it->second & eval::LowBits(constant.scalar.width))});
  }
  return values;
}

}  // namespace spvfold::verify
