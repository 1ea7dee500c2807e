#include "verify/types.h"

#include <algorithm>

namespace spvfold::verify {
namespace {

constexpr uint32_t kMaxDepth = 64;
constexpr uint64_t kMaxWords = 1 << 28;

Status FillNumber(const Instruction& in, Type& type) {
  const uint32_t width = in.operand(0);
  const bool is_float = in.op == Op::OpTypeFloat;
  if (is_float && in.operands.size() > 1) return Status::Error("bfloat16 and 8-bit floats");
  if (width != 16 && width != 32 && width != 64 && (width != 8 || is_float)) {
    return Status::Error("numbers of " + std::to_string(width) + " bits");
  }
  type.scalar = {is_float ? eval::Kind::kFloat : eval::Kind::kInt, static_cast<uint8_t>(width),
                 in.operand(1) != 0};
  type.words = type.scalar.words();
  return {};
}

void FillOpaque(Type& type) {
  type.scalar.width = 64;
  type.words = 2;
}

void FillPointer(StorageClass storage, Type& type) {
  FillOpaque(type);
  type.op = Op::OpTypePointer;
  type.storage = storage;
  type.scalar.is_address = storage == StorageClass::PhysicalStorageBuffer;
}

}  // namespace

Place WholePlace(Id type, StorageClass storage) {
  return {.type = type,
          .explicit_layout = storage == StorageClass::Uniform ||
                             storage == StorageClass::PushConstant ||
                             storage == StorageClass::StorageBuffer ||
                             storage == StorageClass::PhysicalStorageBuffer ||
                             storage == StorageClass::ShaderRecordBufferKHR,
          .descriptors = storage == StorageClass::UniformConstant};
}

Status Types::Declare(const Instruction& instruction, uint64_t length) {
  Type type{.op = instruction.op, .operands = instruction.operands};
  if (Status status = Fill(instruction, length, type); !status.ok()) return status;
  if (type.depth > kMaxDepth) return Status::Error("types nested more than 64 deep");
  const bool forward = instruction.op == Op::OpTypeForwardPointer;
  const auto [it, added] =
      types_.try_emplace(forward ? instruction.operand(0) : instruction.result);
  const bool completes =
      type.op == Op::OpTypePointer && it->second.op == type.op && it->second.element == 0;
  if (!added && !completes) return Status::Error("a type that is declared twice");
  it->second = std::move(type);
  return {};
}

Status Types::Fill(const Instruction& in, uint64_t length, Type& type) const {
  switch (in.op) {
    case Op::OpTypeVoid:
    case Op::OpTypeFunction:
      return {};
    case Op::OpTypeBool:
      type.scalar = {eval::Kind::kBool, 1};
      type.words = 1;
      return {};
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      return FillNumber(in, type);
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
      return FillSequence(in.operand(0), in.operand(1), type);
    case Op::OpTypeArray:
    case Op::OpTypeCooperativeMatrixKHR:
      return FillSequence(in.operand(0), length, type);
    case Op::OpTypeRuntimeArray:
      return FillSequence(in.operand(0), 0, type);
    case Op::OpTypeStruct:
      return FillStruct(type);
    case Op::OpTypeForwardPointer:
      FillPointer(StorageClass{in.operand(1)}, type);
      return {};
    case Op::OpTypePointer:
      FillPointer(StorageClass{in.operand(0)}, type);
      type.element = in.operand(1);
      return {};
    case Op::OpTypeImage:
    case Op::OpTypeSampler:
    case Op::OpTypeAccelerationStructureKHR:
      FillOpaque(type);
      type.handles = true;
      return {};
    case Op::OpTypeRayQueryKHR:  // The number of the last call that changed it.
      type.words = 1;
      return {};
    case Op::OpTypeSampledImage:  // The image's handle and then the sampler's.
      return FillSequence(in.operand(0), 2, type);
    default:
      return Status::Error(grammar::Info(in.op).name);
  }
}

Status Types::FillSequence(Id element_id, uint64_t count, Type& type) const {
  if (!types_.contains(element_id))
    return Status::Error("a type that is used before it is declared");
  const Type& element = (*this)[element_id];
  if (count == 0 && type.op != Op::OpTypeRuntimeArray) return Status::Error("an empty array");
  if (count > kMaxWords || count * element.words > kMaxWords) {
    return Status::Error("a type of more than 1 GB");
  }
  type.scalar = element.scalar;
  type.element = element_id;
  type.count = static_cast<uint32_t>(count);
  type.words = type.count * element.words;
  type.depth = element.depth + 1;
  type.handles = element.handles;
  return {};
}

Status Types::FillStruct(Type& type) const {
  for (Id id : type.operands) {
    if (!types_.contains(id)) return Status::Error("a type that is used before it is declared");
    type.members.push_back(id);
    type.member_words.push_back(type.words);
    type.words += (*this)[id].words;
    type.depth = std::max(type.depth, (*this)[id].depth + 1);
    if (type.words > kMaxWords) return Status::Error("a type of more than 1 GB");
  }
  type.count = static_cast<uint32_t>(type.members.size());
  return {};
}

const Type& Types::operator[](Id id) const {
  const auto it = types_.find(id);
  return it == types_.end() ? void_ : it->second;
}

std::optional<eval::Shape> Types::ShapeOf(Id id) const {
  const Type* type = &(*this)[id];
  uint64_t columns = 1;
  uint64_t rows = 1;
  if (type->op == Op::OpTypeMatrix) {
    columns = type->count;
    type = &(*this)[type->element];
  }
  if (type->op == Op::OpTypeVector) {
    rows = type->count;
    type = &(*this)[type->element];
  }
  if (!type->is_leaf() || rows * columns > eval::kMaxLanes) return std::nullopt;
  return eval::Shape{type->scalar.kind, type->scalar.width, static_cast<uint8_t>(rows),
                     static_cast<uint8_t>(columns)};
}

uint32_t Types::Stride(const Place& place) const {
  const Type& type = (*this)[place.type];
  if (place.descriptors && type.handles) return type.is_array() ? kApart : 0;
  const uint32_t flattened = (*this)[type.element].words * 4;
  if (!place.explicit_layout) return flattened != 0 ? flattened : kApart;
  if (type.is_array()) return module_->Find(place.type, Decoration::ArrayStride).value_or(kApart);
  const bool strided = (type.op == Op::OpTypeMatrix) != place.row_major;
  if (!strided) return type.scalar.bytes();
  // A buffer address may name a bare matrix, which no member's decoration describes.
  return place.matrix_stride != 0 ? place.matrix_stride
                                  : (*this)[type.element].count * type.scalar.bytes();
}

Place Types::Child(const Place& place, uint32_t index) const {
  const Type& type = (*this)[place.type];
  Place child = place;
  if (type.op != Op::OpTypeStruct) {
    child.type = type.element;
    child.offset += index * Stride(place);
    return child;
  }
  child.type = type.members[index];
  if (!place.explicit_layout) {
    child.offset += type.member_words[index] * 4;
    return child;
  }
  child.offset += module_->Find(place.type, Decoration::Offset, index).value_or(0);
  child.matrix_stride = module_->Find(place.type, Decoration::MatrixStride, index).value_or(0);
  child.row_major =
      child.matrix_stride != 0 && module_->Find(place.type, Decoration::RowMajor, index);
  return child;
}

void Types::ForEachScalar(const Place& place,
                          const std::function<void(const Place&)>& visit) const {
  const Type& type = (*this)[place.type];
  if (type.is_leaf()) return visit(place);
  if (type.words == 0) return;
  for (uint32_t i = 0; i < type.count; ++i) ForEachScalar(Child(place, i), visit);
}

uint32_t Types::IndexAt(const Place& place, uint32_t offset) const {
  const Type& type = (*this)[place.type];
  if (type.op == Op::OpTypeStruct) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < type.count; ++i) {
      const uint32_t start = Child(place, i).offset;
      const uint32_t best_start = Child(place, best).offset;
      if (start <= offset && (start > best_start || best_start > offset)) best = i;
    }
    return best;
  }
  uint32_t within = offset - place.offset;
  if (type.op == Op::OpTypeMatrix && place.row_major) within %= place.matrix_stride;
  return within / std::max(Stride(place), 1u);
}

std::optional<Scalar> Types::ScalarAt(Place place, uint32_t offset) const {
  while ((*this)[place.type].count != 0 || (*this)[place.type].is_array()) {
    const uint32_t index = IndexAt(place, offset);
    const uint32_t count = (*this)[place.type].count;
    if (place.offset > offset || (count != 0 && index >= count)) return std::nullopt;
    place = Child(place, index);
  }
  return place.offset == offset ? std::optional((*this)[place.type].scalar) : std::nullopt;
}

std::string Types::PathTo(Place place, uint32_t offset) const {
  std::string path;
  while ((*this)[place.type].count != 0 || (*this)[place.type].is_array()) {
    const uint32_t index = IndexAt(place, offset);
    const bool is_member = (*this)[place.type].op == Op::OpTypeStruct;
    const std::string name = is_member ? module_->Name(place.type, index) : "";
    path += name.empty() ? "[" + std::to_string(index) + "]" : "." + name;
    place = Child(place, index);
  }
  return path;
}

}  // namespace spvfold::verify
