// Types under one specialization, and where their parts lie in memory.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "eval/value.h"
#include "verify/module.h"

namespace spvfold::verify {

struct Scalar {
  eval::Kind kind = eval::Kind::kInt;
  uint8_t width = 32;
  bool is_signed = false;
  bool is_address = false;

  bool is_float() const { return kind == eval::Kind::kFloat; }
  uint32_t words() const { return width == 64 ? 2 : 1; }
  uint32_t bytes() const { return kind == eval::Kind::kBool ? 4 : width / 8; }
};

struct Type {
  Op op = Op::OpTypeVoid;
  Scalar scalar;   // Of a scalar, vector or matrix. Pointers and handles are 64-bit integers.
  Id element = 0;  // Of a vector, matrix or array; a pointer's pointee; a sampled image's image.
  uint32_t count = 0;
  std::vector<Id> members;
  std::vector<uint32_t> member_words;  // Where each member starts in the flattened value.
  uint32_t words = 0;  // A value is flattened to words: one for each scalar, two at 64 bits.
  uint32_t depth = 0;
  StorageClass storage{};  // Of a pointer.
  bool handles = false;    // An image, a sampler or an acceleration structure, or an array of them.
  std::span<const uint32_t> operands;

  bool is_scalar() const {
    return op == Op::OpTypeBool || op == Op::OpTypeInt || op == Op::OpTypeFloat;
  }
  bool is_leaf() const { return count == 0 && words != 0 && members.empty(); }
  bool is_array() const { return op == Op::OpTypeArray || op == Op::OpTypeRuntimeArray; }
};

// A part of a variable.
struct Place {
  Id type = 0;
  uint32_t offset = 0;           // Bytes.
  bool explicit_layout = false;  // Otherwise the flattened value, at four bytes a word.
  bool row_major = false;
  uint32_t matrix_stride = 0;
  bool descriptors = false;  // A handle here is not stored: its value is where it lies.
};

// Arrays of handles and of blocks have no stride: their elements only need to lie apart.
inline constexpr uint32_t kApart = 0x0400'0100;

Place WholePlace(Id type, StorageClass storage);

class Types {
 public:
  explicit Types(const Module& module) : module_(&module) {}

  // `length` counts the elements of an array or of a cooperative matrix.
  Status Declare(const Instruction& instruction, uint64_t length);

  // Void for an id that is no type.
  const Type& operator[](Id id) const;

  // Nothing for a type that is no scalar, pointer, vector or matrix.
  std::optional<eval::Shape> ShapeOf(Id id) const;

  // Bytes between the elements of a vector, matrix or array.
  uint32_t Stride(const Place& place) const;
  // The index of a member must be in range.
  Place Child(const Place& place, uint32_t index) const;
  void ForEachScalar(const Place& place, const std::function<void(const Place&)>& visit) const;

  // The scalar that starts at `offset`, if one does.
  std::optional<Scalar> ScalarAt(Place place, uint32_t offset) const;
  // As in ".lights[2].color[1]", for the scalar at `offset`.
  std::string PathTo(Place place, uint32_t offset) const;

 private:
  Status Fill(const Instruction& instruction, uint64_t length, Type& type) const;
  Status FillSequence(Id element, uint64_t count, Type& type) const;
  Status FillStruct(Type& type) const;
  uint32_t IndexAt(const Place& place, uint32_t offset) const;

  const Module* module_;
  std::unordered_map<Id, Type> types_;
  Type void_;
};

}  // namespace spvfold::verify
