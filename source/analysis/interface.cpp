#include "analysis/interface.h"

#include <algorithm>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "support/limits.h"

namespace spvfold::analysis {
namespace {

using ir::Id;

// Bit i of InterfaceLane::qualifiers stands for element i.
constexpr Decoration kQualifiers[] = {
    Decoration::Patch,  Decoration::PerPrimitiveEXT,  Decoration::PerVertexKHR,
    Decoration::Flat,   Decoration::NoPerspective,    Decoration::Centroid,
    Decoration::Sample, Decoration::RelaxedPrecision, Decoration::Invariant};

// They say nothing about which value a lane gets.
constexpr Decoration kHarmless[] = {
    Decoration::Location,       Decoration::Component,     Decoration::Block,
    Decoration::XfbBuffer,      Decoration::XfbStride,     Decoration::UserSemantic,
    Decoration::UserTypeGOOGLE, Decoration::NoContraction, Decoration::NonUniform};

bool HasVertexArrays(ExecutionModel model, StorageClass storage) {
  if (model == ExecutionModel::TessellationControl) return true;
  if (storage == StorageClass::Output)
    return model == ExecutionModel::MeshEXT || model == ExecutionModel::MeshNV;
  return model == ExecutionModel::TessellationEvaluation || model == ExecutionModel::Geometry;
}

}  // namespace

Interface::Interface(const ir::Module& module, ExecutionModel model, StorageClass storage)
    : module_(module), understood_(!module.has_sealed) {
  for (const Id id : module.declarations) {
    if (!ir::IsVariable(module[id].op) || module.type_of(id).storage != storage) continue;
    Id inner = module.type_of(id).element;
    while (module.type(inner).kind == ir::Type::Kind::kArray) inner = module.type(inner).element;
    const auto has = [&](Decoration kind) {
      const auto is_it = [&](const ir::Decorated& found) { return found.kind == kind; };
      return AnyDecoration(module, id, is_it) || AnyDecoration(module, inner, is_it);
    };
    if (has(Decoration::BuiltIn)) continue;
    understood_ &= has(Decoration::Location);
    AddVariable(id, has(Decoration::PerVertexKHR) ||
                        (HasVertexArrays(model, storage) && !has(Decoration::Patch)));
  }
  if (!understood_) variables_.clear();
}

void Interface::AddVariable(Id variable, bool arrayed) {
  const Id type = module_.type_of(variable).element;
  InterfaceLane next{.variable = variable, .per_vertex = arrayed};
  Decorate(variable, ir::kNoMember, next);
  AddLanes(arrayed ? module_.type(type).element : type, next, variables_[variable]);
}

void Interface::Decorate(Id id, uint32_t member, InterfaceLane& next) {
  if (const std::optional<uint32_t> location =
          FindDecoration(module_, id, Decoration::Location, member))
    next.key = *location * 4;
  next.key += FindDecoration(module_, id, Decoration::Component, member).value_or(0);
  understood_ &= !AnyDecoration(module_, id, [&](const ir::Decorated& found) {
    if (found.member != member) return false;
    const auto* const qualifier = std::ranges::find(kQualifiers, found.kind);
    if (qualifier != std::end(kQualifiers)) {
      next.qualifiers |= 1U << (qualifier - kQualifiers);
    } else if (found.kind == Decoration::Offset || found.kind == Decoration::Stream) {
      next.captured |=
          found.kind == Decoration::Offset || (!found.operands.empty() && found.operands[0] != 0);
    } else {
      return std::ranges::count(kHarmless, found.kind) == 0;
    }
    return false;
  });
}

// Each scalar or vector starts a location.
void Interface::AddLanes(Id type_id, InterfaceLane& next, std::vector<InterfaceLane>& lanes) {
  const ir::Type& type = module_.type(type_id);
  understood_ &= lanes.size() < kMaxInterfaceLanes &&
                 (type.kind == ir::Type::Kind::kScalar || type.count != 0);
  if (!understood_) return;
  if (type.kind == ir::Type::Kind::kScalar || type.kind == ir::Type::Kind::kVector) {
    const uint32_t step = type.shape.width == 64 ? 2 : 1;
    next.type = ScalarType(module_, type_id);
    for (uint32_t i = 0; i < type.shape.rows; ++i) {
      lanes.push_back(next);
      lanes.back().key += i * step;
      if (type.kind == ir::Type::Kind::kVector) lanes.back().path.push_back(i);
    }
    next.key += (next.key % 4 + type.shape.rows * step + 3) / 4 * 4;
    return;
  }
  for (uint32_t i = 0; i < type.count && understood_; ++i) {
    InterfaceLane part = next;
    part.path.push_back(i);
    if (type.kind == ir::Type::Kind::kStruct) Decorate(type_id, i, part);
    AddLanes(PartType(module_, type_id, i), part, lanes);
    next.key = type.kind == ir::Type::Kind::kStruct ? part.key / 4 * 4 : part.key;
  }
}

InterfacePart Interface::PartOf(Id pointer) const {
  if (module_.type_of(pointer).kind != ir::Type::Kind::kPointer) return {};
  std::vector<Id> indices;  // The last comes first.
  for (; ir::IsAccessChain(module_[pointer].op); pointer = module_.operand(pointer, 0)) {
    for (uint32_t i = module_[pointer].id_count; i-- > 1;)
      indices.push_back(module_.operand(pointer, i));
  }
  const auto found = variables_.find(pointer);
  if (found == variables_.end()) return {};

  InterfacePart part{found->second};
  if (part.lanes[0].per_vertex) {
    if (indices.empty()) return {part.lanes, false};
    part.vertex = indices.back();
    indices.pop_back();
  }
  for (size_t depth = 0; depth < indices.size(); ++depth) {
    const std::optional<uint64_t> index = IndexValue(module_, indices[indices.size() - 1 - depth]);
    const auto chosen = [&](const InterfaceLane& lane) {
      return depth < lane.path.size() && lane.path[depth] == index;
    };
    const auto first = std::ranges::find_if(part.lanes, chosen);
    if (first == part.lanes.end()) return {part.lanes, false, part.vertex};
    part.lanes = {first, std::find_if_not(first, part.lanes.end(), chosen)};
  }
  return part;
}

}  // namespace spvfold::analysis
