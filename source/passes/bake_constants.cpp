#include <algorithm>
#include <array>
#include <optional>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "passes/baking.h"

namespace spvfold::passes {
namespace {

using ir::Id;
using ir::Module;

void DropSpecId(Module& module, Id id) {
  for (uint32_t i = module.source(id).annotation; i != 0; i = module.annotations[i].next) {
    const std::optional<ir::Decorated> decoration = ReadDecoration(module, module.annotations[i]);
    if (decoration && decoration->kind == Decoration::SpecId) module.annotations[i].target = {};
  }
}

void BakeConstant(Module& module, Id id, uint64_t bits) {
  DropSpecId(module, id);
  if (module[id].op != Op::OpSpecConstant) {
    module[id].op = bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse;
    return;
  }
  module[id].op = Op::OpConstant;
  const std::array<uint32_t, 2> words = {static_cast<uint32_t>(bits),
                                         static_cast<uint32_t>(bits >> 32)};
  const uint32_t width = module.literal(module[id].type, 0);
  module.SetOperands(id, {}, std::span(words).first(width > 32 ? 2 : 1));
}

// The operands of a declaration or execution mode that must be at least 1.
struct Sizes {
  const char* what = nullptr;
  uint32_t first = 0;
  uint32_t count = 0;
};

Sizes SizesOf(const Module& module, Id id) {
  switch (module[id].op) {
    case Op::OpTypeArray:
      return {"the length of an array", 1, 1};
    case Op::OpTypeCooperativeMatrixKHR:
    case Op::OpTypeCooperativeMatrixNV:
      return {"the size of a cooperative matrix", 2, 2};
    case Op::OpExecutionModeId: {
      const auto mode = static_cast<ExecutionMode>(module.words[module.source(id).offset + 2]);
      return mode == ExecutionMode::LocalSizeId ? Sizes{"the workgroup size", 1, 3} : Sizes{};
    }
    case Op::OpConstantComposite: {
      const bool is_size = FindDecoration(module, id, Decoration::BuiltIn) ==
                           static_cast<uint32_t>(BuiltIn::WorkgroupSize);
      return is_size ? Sizes{"the workgroup size", 0, 3} : Sizes{};
    }
    default:
      return {};
  }
}

// A type that only dead code used is not written, and then does no harm.
bool IsWritten(const Module& module, Id id, std::span<const uint32_t> words) {
  if (module[id].type || !grammar::Info(module[id].op).has_result) return true;
  for (size_t at = grammar::kHeaderWords; at < words.size(); at += words[at] >> 16) {
    const bool same_op = grammar::CoreOp(words[at] & 0xffff) == module[id].op;
    if (same_op && words[at + 1] == module.source(id).result) return true;
  }
  return false;
}

// Adds the names of the baked constants that a global was computed from. Folding has replaced the
// operands of the nodes, so this follows the input's words.
void ListCauses(const Module& module, const Baking& baking, Id id, std::string& causes) {
  std::vector<uint32_t> wanted;
  const auto want_operands = [&](Id node, size_t first) {
    const std::span<const uint32_t> words = module.instruction(module.source(node).offset);
    wanted.insert(wanted.end(), words.begin() + static_cast<ptrdiff_t>(first), words.end());
  };
  want_operands(id, module[id].op == Op::OpExecutionModeId ? 3 : 2);
  for (auto node = module.declarations.rbegin(); node != module.declarations.rend(); ++node) {
    const ir::Source& source = module.source(*node);
    if (std::find(wanted.begin(), wanted.end(), source.result) == wanted.end()) continue;
    const Op op = grammar::CoreOp(module.words[source.offset] & 0xffff);
    if (op == Op::OpSpecConstantOp) want_operands(*node, 4);
    if (op == Op::OpSpecConstantComposite) want_operands(*node, 3);
    const auto is_node = [&](const Baking::Constant& constant) { return constant.node == *node; };
    const std::string name = FindName(module, *node);
    if (!name.empty() && std::any_of(baking.constants.begin(), baking.constants.end(), is_node)) {
      causes += (causes.empty() ? "; it depends on `" : ", `") + name + "`";
    }
  }
}

Status CheckSizes(const Module& module, const Baking& baking, Id id,
                  std::span<const uint32_t> words) {
  const Sizes sizes = SizesOf(module, id);
  for (uint32_t i = sizes.first; i < sizes.first + sizes.count; ++i) {
    const Id size = module[module.operand(id, i)].link;
    const std::optional<uint64_t> value = IndexValue(module, size);
    if (!value) continue;
    const auto number = static_cast<int64_t>(*value);
    if (number > 0 || !IsWritten(module, id, words)) continue;
    std::string causes;
    ListCauses(module, baking, id, causes);
    return Status::Error(std::string(sizes.what) + " would be " + std::to_string(number) +
                         " with these specialization constants, and must be at least 1" + causes);
  }
  return {};
}

auto LowerBound(auto& parts, uint64_t index) {
  return std::partition_point(parts.begin(), parts.end(),
                              [&](const BakedPart& part) { return part.index < index; });
}

}  // namespace

const BakedPart* BakedPart::Find(uint64_t part) const {
  const auto found = LowerBound(parts, part);
  return found != parts.end() && found->index == part ? &*found : nullptr;
}

BakedPart& BakedPart::FindOrAdd(uint32_t part) {
  const auto found = LowerBound(parts, part);
  return found != parts.end() && found->index == part ? *found
                                                      : *parts.insert(found, {.index = part});
}

void BakeConstants(Module& module, const Baking& baking) {
  for (const auto& [node, bits] : baking.constants) BakeConstant(module, node, bits);
}

Status CheckBakedSizes(const Module& module, const Baking& baking,
                       std::span<const uint32_t> words) {
  if (baking.constants.empty()) return {};
  for (const std::vector<Id>* section : {&module.preamble, &module.declarations}) {
    for (const Id id : *section) {
      if (Status status = CheckSizes(module, baking, id, words); !status.ok()) return status;
    }
  }
  return {};
}

}  // namespace spvfold::passes
