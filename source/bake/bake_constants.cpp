#include <algorithm>
#include <array>
#include <optional>

#include "bake/baking.h"
#include "ir/annotations.h"
#include "ir/constants.h"

namespace spvfold::bake {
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
  for (const Id id : baking.frozen_data) {
    DropSpecId(module, id);
    const bool data = module[id].op == Op::OpSpecConstantDataKHR;
    module[id].op = data ? Op::OpConstantDataKHR : Op::OpConstantStringAMDX;
  }
}

}  // namespace spvfold::bake
