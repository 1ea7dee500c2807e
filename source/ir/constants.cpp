#include "ir/constants.h"

#include <algorithm>
#include <array>
#include <vector>

#include "eval/format.h"
#include "ir/annotations.h"
#include "ir/types.h"

namespace spvfold::ir {
namespace {

constexpr uint32_t kMaxConstituents = 65532;

Id MarkConstant(Module& module, Id id) {
  module[id].flags |= Node::kConstant;
  return id;
}

// Under 32 bits, the rest of the word follows the type's signedness.
std::array<uint32_t, 2> LiteralWords(const Type& type, uint64_t bits) {
  const int width = type.shape.width;
  bits = type.is_signed ? eval::SignExtend(bits, width) : bits & eval::LowBits(width);
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
}

uint32_t LiteralSize(const Type& type) { return type.shape.width > 32 ? 2 : 1; }

Id ScalarConstant(Module& module, Id type_id, uint64_t bits) {
  const Type& type = module.type(type_id);
  if (type.shape.kind == eval::Kind::kBool) {
    const Op op = (bits & 1) != 0 ? Op::OpConstantTrue : Op::OpConstantFalse;
    return MarkConstant(module, module.Intern(op, type_id, {}));
  }
  const std::array<uint32_t, 2> words = LiteralWords(type, bits);
  return MarkConstant(module, module.Intern(Op::OpConstant, type_id, {},
                                            std::span(words).first(LiteralSize(type))));
}

// Takes lanes from `lanes` onward, `stride` apart.
Id LaneConstant(Module& module, Id type_id, const uint64_t*& lanes, int stride) {
  const uint32_t count = module.type(type_id).count;
  const Id element = module.type(type_id).element;
  if (count == 0) {
    lanes += stride;
    return ScalarConstant(module, type_id, *(lanes - stride));
  }
  std::array<Id, eval::kMaxLanes> parts;
  for (uint32_t i = 0; i < count; ++i) parts[i] = LaneConstant(module, element, lanes, stride);
  return MarkConstant(
      module, module.Intern(Op::OpConstantComposite, type_id, std::span(parts).first(count)));
}

Id LaneConstantIfAllowed(Module& module, Id type, const uint64_t* lanes, int stride) {
  if (!module.type(type).numeric || module.type(type).storage_only) return {};
  return LaneConstant(module, type, lanes, stride);
}

void ReadLanes(const Module& module, Id id, uint64_t*& lanes) {
  const uint32_t count = module[id].id_count;
  if (count == 0) *lanes++ = ScalarBits(module, id);
  for (uint32_t i = 0; i < count; ++i) ReadLanes(module, module.operand(id, i), lanes);
}

// Whether the operands are constants, one of the right type for each part.
bool HasConstantParts(const Module& module, Id type, std::span<const uint32_t> parts) {
  if (parts.empty() || parts.size() != module.type(type).count) return false;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    const Node& part = module[Id{parts[i]}];
    if (!part.has(Node::kConstant) || part.type != PartType(module, type, i)) return false;
  }
  return true;
}

// Puts the node in the interned form, if it has one of its own opcode.
bool Normalize(Module& module, Id id) {
  const Node node = module[id];
  const Type& type = module.type(node.type);
  switch (node.op) {
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
      return type.kind == Type::Kind::kScalar && type.is(eval::Kind::kBool);
    case Op::OpConstant: {
      if (type.kind != Type::Kind::kScalar || type.is(eval::Kind::kBool)) return false;
      if (node.literal_count != LiteralSize(type)) return false;
      module.set_literal(id, 0, LiteralWords(type, ScalarBits(module, id))[0]);
      return true;
    }
    case Op::OpConstantComposite:
      for (uint32_t i = 0; i < node.id_count; ++i) {
        module.set_operand(id, i, module.canonical(module.operand(id, i)));
      }
      return HasConstantParts(module, node.type, module.operand_words(id));
    case Op::OpConstantCompositeReplicateEXT:
      module.set_operand(id, 0, module.canonical(module.operand(id, 0)));
      return type.aggregate() && module[module.operand(id, 0)].has(Node::kConstant);
    default:
      return node.op == Op::OpConstantNull && type.aggregate() && type.leaves != 0;
  }
}

// The interned constant for a form that is not interned itself.
Id Respell(Module& module, Id id) {
  const Node node = module[id];
  const Type type = module.type(node.type);
  if (node.op == Op::OpConstantNull) return type.numeric ? NullConstant(module, node.type) : Id{};
  std::vector<Id> parts;
  if (node.op == Op::OpConstantCompositeReplicateEXT && type.numeric) {
    parts.assign(type.count, module.operand(id, 0));
  } else if (node.op == Op::OpConstantComposite) {
    for (const uint32_t part : module.operand_words(id)) parts.push_back({part});
  }
  return CompositeConstant(module, node.type, parts);
}

}  // namespace

Id SplatConstant(Module& module, Id type, uint64_t bits) {
  return LaneConstantIfAllowed(module, type, &bits, 0);
}

Id MakeConstant(Module& module, Id type, const eval::Value& value) {
  return LaneConstantIfAllowed(module, type, value.lanes.data(), 1);
}

Id NullConstant(Module& module, Id type) {
  if (module.type(type).numeric) return SplatConstant(module, type, 0);
  if (!module.type(type).aggregate() || module.type(type).leaves == 0) return {};
  // There is no null buffer reference.
  if (module.type(type).has_reference) return {};
  return MarkConstant(module, module.Intern(Op::OpConstantNull, type, {}));
}

Id FloatConstant(Module& module, Id type, std::span<const double> lanes) {
  eval::Value value{module.type(type).shape, {}};
  for (int i = 0; i < value.shape.rows; ++i) {
    value.lanes[i] = eval::FromDouble(lanes[i], value.shape.width);
  }
  return MakeConstant(module, type, value);
}

Id IndexConstant(Module& module, uint32_t index) {
  return ScalarConstant(module, IndexType(module), index);
}

Id Undef(Module& module, Id type) {
  if (module.type(type).leaves == 0) return {};
  if (!module.type(type).undef) {
    const Id undef = module.Intern(Op::OpUndef, type, {});
    module.types[module.type_index.Get(type)].undef = undef;
  }
  return module.type(type).undef;
}

Id CompositeConstant(Module& module, Id type, std::span<const Id> parts) {
  if (module.type(type).storage_only || module.type(type).has_reference ||
      parts.size() > kMaxConstituents)
    return {};
  const auto is_undef = [&](Id part) { return module[part].op == Op::OpUndef; };
  if (std::any_of(parts.begin(), parts.end(), is_undef)) {
    std::vector<Id> defined(parts.begin(), parts.end());
    for (Id& part : defined) {
      if (is_undef(part)) part = NullConstant(module, module[part].type);
    }
    return CompositeConstant(module, type, defined);
  }
  const Id candidate = module.Add(Op::OpConstantComposite, type, parts);
  module[candidate].flags = Node::kGlobal | Node::kConstant;
  const bool sound = HasConstantParts(module, type, module.operand_words(candidate));
  const Id id = sound ? module.Intern(candidate) : Id{};
  if (id != candidate) module.Discard(candidate);
  return id;
}

Id ConstantPart(Module& module, Id composite, uint32_t index) {
  const Id type = PartType(module, module[composite].type, index);
  if (!type || module.type_of(composite).count == 0) return {};
  switch (module[composite].op) {
    case Op::OpUndef:
      return Undef(module, type);
    case Op::OpConstantNull:
      return NullConstant(module, type);
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite: {
      // Shading languages can name a specialized workgroup size only through the built-in.
      const Id part = module.canonical(module.operand(composite, index));
      const bool nameless = !module[part].has(Node::kConstant) &&
                            FindDecoration(module, composite, Decoration::BuiltIn);
      return nameless ? Id{} : part;
    }
    case Op::OpConstantCompositeReplicateEXT:
    case Op::OpSpecConstantCompositeReplicateEXT:
      return module.canonical(module.operand(composite, 0));
    default:
      return {};
  }
}

Id DeclareConstant(Module& module, Id id) {
  if (module.type_of(id).storage_only) return id;
  if (!Normalize(module, id)) {
    const Id respelled = Respell(module, id);
    return respelled ? respelled : id;
  }
  // A decorated constant stays apart, or its decoration would spread to every equal value.
  if (IsDecorated(module, id)) {
    id = module.Copy(id, [](Id part) { return part; });
    module[id].flags = Node::kGlobal;
    module[id].attributes = {};
    module[id].origin = {};
  }
  return MarkConstant(module, module.Intern(id));
}

bool ReadConstant(const Module& module, Id id, eval::Value& value) {
  if (!module[id].has(Node::kConstant) || !module.type_of(id).numeric) return false;
  value.shape = module.type_of(id).shape;
  uint64_t* lanes = value.lanes.data();
  ReadLanes(module, id, lanes);
  return true;
}

}  // namespace spvfold::ir
