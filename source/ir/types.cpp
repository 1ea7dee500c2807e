#include "ir/types.h"

#include <algorithm>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/policy.h"

namespace spvfold::ir {
namespace {

using Kind = Type::Kind;

// Deeper or larger aggregates count as having no leaves, which bounds all recursion over types.
constexpr uint8_t kMaxDepth = 32;
constexpr uint64_t kMaxLeaves = 1 << 24;

Type Scalar(eval::Kind kind, uint32_t width, bool storage_only) {
  Type type{.kind = Kind::kScalar, .numeric = true, .storage_only = storage_only};
  type.shape = {kind, static_cast<uint8_t>(width)};
  type.leaves = storage_only ? 0 : 1;
  return type;
}

Type DescribeInt(const Module& module, uint32_t width, bool is_signed) {
  if (width != 8 && width != 16 && width != 32 && width != 64) return {};
  Type type = Scalar(eval::Kind::kInt, width,
                     (width == 8 && !module.Has(Capability::Int8)) ||
                         (width == 16 && !module.Has(Capability::Int16)));
  type.is_signed = is_signed;
  return type;
}

Type DescribeFloat(const Module& module, std::span<const uint32_t> literals) {
  constexpr uint32_t kBFloat16 = 0;  // FPEncoding, which the oldest headers lack.
  constexpr uint32_t kE4M3 = 4214;
  constexpr uint32_t kE5M2 = 4215;
  const uint32_t width = literals[0];
  if (literals.size() == 1) {
    if (width != 16 && width != 32 && width != 64) return {};
    return Scalar(eval::Kind::kFloat, width, width == 16 && !module.Has(Capability::Float16));
  }
  if (width == 16 && literals[1] == kBFloat16) {
    return Scalar(eval::Kind::kBFloat16, width, false);
  }
  if (width == 8 && literals[1] == kE4M3) return Scalar(eval::Kind::kFloat8E4M3, width, false);
  if (width == 8 && literals[1] == kE5M2) return Scalar(eval::Kind::kFloat8E5M2, width, false);
  return {};
}

// A vector of scalars or a matrix of vectors. Long vectors are carried through untouched.
Type DescribeLanes(const Module& module, Kind kind, Id element, uint32_t count) {
  const Type& part = module.type(element);
  const bool fits = kind == Kind::kVector
                        ? part.kind == Kind::kScalar && count <= eval::kMaxLanes
                        : part.kind == Kind::kVector && count <= 4 && part.count <= 4;
  if (!fits || count < 2) return {.storage_only = part.storage_only};
  Type type = part;
  type.kind = kind;
  type.count = count;
  type.element = element;
  type.undef = {};
  (kind == Kind::kVector ? type.shape.rows : type.shape.columns) = static_cast<uint8_t>(count);
  return type;
}

// Takes over what an aggregate inherits from a part that it holds `count` times.
void Include(const Type& part, uint64_t count, Type& whole, uint64_t& leaves) {
  whole.storage_only |= part.storage_only;
  whole.has_volatile |= part.has_volatile;
  whole.has_ordered |= part.has_ordered;
  whole.has_reference |= part.has_reference;
  whole.depth = std::max<uint8_t>(whole.depth, std::min<uint8_t>(part.depth + 1, kMaxDepth));
  leaves += part.leaves == 0 || count == 0 ? kMaxLeaves : part.leaves * count;
  whole.leaves = leaves < kMaxLeaves && whole.depth < kMaxDepth ? leaves : 0;
}

Type DescribePointer(const Module& module, Id id) {
  Type type{.kind = Kind::kPointer, .element = module.operand(id, 0)};
  type.storage = static_cast<StorageClass>(module.literal(id, 0));
  type.has_reference = type.storage == StorageClass::PhysicalStorageBuffer;
  // Only a physical pointer is a value like any other.
  type.leaves = type.has_reference || module.addressing == AddressingModel::Physical32 ||
                module.addressing == AddressingModel::Physical64;
  return type;
}

// A pointer may be declared after the aggregate that holds it.
Type DescribePart(const Module& module, Id id) {
  return module[id].op == Op::OpTypePointer ? DescribePointer(module, id) : module.type(id);
}

Type DescribeArray(const Module& module, Id element, Id length) {
  Type type{.kind = Kind::kArray, .element = element};
  const uint64_t count = IndexValue(module, module.canonical(length)).value_or(0);
  type.count = count < kMaxLeaves ? count : 0;
  uint64_t leaves = 0;
  Include(DescribePart(module, element), type.count, type, leaves);
  return type;
}

Type DescribeStruct(Module& module, Id id) {
  Type type{.kind = Kind::kStruct, .count = module[id].id_count};
  type.first_member = static_cast<uint32_t>(module.member_leaves.size());
  type.has_volatile = module.has_volatile && AnyDecoration(module, id, [](const Decorated& d) {
                        return d.kind == Decoration::Volatile;
                      });
  type.has_ordered = (LimitsOf(module, id) & Limit::kSealsValue) != 0;
  uint64_t leaves = 0;
  for (uint32_t i = 0; i < type.count; ++i) {
    module.member_leaves.push_back(type.leaves);
    Include(DescribePart(module, module.operand(id, i)), 1, type, leaves);
  }
  return type;
}

Type Describe(Module& module, Id id) {
  const Id first = module.operand(id, 0);
  if (module[id].attributes.has(Attributes::kSealed)) return {};
  switch (module[id].op) {
    case Op::OpTypeVoid:
      return {.kind = Kind::kVoid};
    case Op::OpTypeBool:
      return Scalar(eval::Kind::kBool, 1, false);
    case Op::OpTypeInt:
      return DescribeInt(module, module.literal(id, 0), module.literal(id, 1) != 0);
    case Op::OpTypeFloat:
      return DescribeFloat(module, module.literals(id));
    case Op::OpTypeVector:
      return DescribeLanes(module, Kind::kVector, first, module.literal(id, 0));
    case Op::OpTypeMatrix:
      return DescribeLanes(module, Kind::kMatrix, first, module.literal(id, 0));
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray:
      return DescribeArray(module, first, module.operand(id, 1));
    case Op::OpTypeStruct:
      return DescribeStruct(module, id);
    case Op::OpTypePointer:
      return DescribePointer(module, id);
    case Op::OpTypeImage:
    case Op::OpTypeSampler:
    case Op::OpTypeSampledImage:
      return {.kind = Kind::kHandle};
    case Op::OpTypeCooperativeMatrixKHR:
    case Op::OpTypeCooperativeMatrixNV:
      return {.kind = Kind::kCooperative, .leaves = module.type(first).leaves};
    default:
      return {};
  }
}

void Register(Module& module, Id id) {
  const Type type = Describe(module, id);
  module.type_index[id] = static_cast<uint32_t>(module.types.size());
  module.types.push_back(type);
}

}  // namespace

Id MakeType(Module& module, Op op, std::initializer_list<Id> ids,
            std::initializer_list<uint32_t> literals) {
  const Id id = module.Intern(op, {}, std::span(ids), std::span(literals));
  if (module.type_index.Get(id) == 0) Register(module, id);
  return id;
}

void DeclareType(Module& module, Id id) {
  Register(module, id);
  const Kind kind = module.type(id).kind;
  const bool decorated = IsDecorated(module, id);
  if (module.type(id).numeric || (kind == Kind::kPointer && !decorated)) module.Intern(id);
}

Id BoolType(Module& module) { return MakeType(module, Op::OpTypeBool, {}, {}); }

Id IndexType(Module& module) { return MakeType(module, Op::OpTypeInt, {}, {32, 0}); }

Id VectorType(Module& module, Id scalar, uint32_t count) {
  return count == 1 ? scalar : MakeType(module, Op::OpTypeVector, {scalar}, {count});
}

Id MatrixType(Module& module, Id column, uint32_t count) {
  return count == 1 ? column : MakeType(module, Op::OpTypeMatrix, {column}, {count});
}

Id PointerType(Module& module, StorageClass storage, Id pointee) {
  // The storage class comes before the pointee: bit 1 of the mask marks the id.
  const Id id = MakeType(module, Op::OpTypePointer, {pointee}, {static_cast<uint32_t>(storage), 2});
  module[id].flags |= Node::kInterleaved;
  return id;
}

Id ScalarType(const Module& module, Id type) {
  while (module.type(type).numeric && module.type(type).element) type = module.type(type).element;
  return type;
}

Id PartType(const Module& module, Id type, uint64_t index) {
  const Type& whole = module.type(type);
  if (whole.kind == Kind::kArray && whole.count == 0) return whole.element;
  if (index >= whole.count) return {};
  return whole.kind == Kind::kStruct ? module.operand(type, index) : whole.element;
}

uint32_t LeavesBefore(const Module& module, Id type, uint32_t index) {
  const Type& whole = module.type(type);
  return whole.kind == Kind::kStruct ? module.member_leaves[whole.first_member + index]
                                     : index * module.type(whole.element).leaves;
}

std::vector<uint32_t> LeafPath(const Module& module, Id type, uint32_t leaf) {
  std::vector<uint32_t> path;
  while (module.type(type).aggregate()) {
    uint32_t index = 0;
    while (index + 1 < module.type(type).count && LeavesBefore(module, type, index + 1) <= leaf)
      ++index;
    leaf -= LeavesBefore(module, type, index);
    type = PartType(module, type, index);
    path.push_back(index);
  }
  return path;
}

}  // namespace spvfold::ir
