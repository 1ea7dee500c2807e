// The memory that invocations share. What a data race touches becomes undefined, so that the order
// in which the machine happens to run invocations never shows.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "verify/inputs.h"

namespace spvfold::verify {

using Bits = std::optional<uint64_t>;  // Nothing is an undefined value.

// Who accesses memory, and when.
struct Accessor {
  static constexpr uint16_t kAtomic = 0xFFFD;

  uint16_t invocation = kAtomic;  // In its trial.
  uint16_t epoch = 0;             // Counts barriers.
};

// The last write to a place.
class Ownership {
 public:
  bool MayRead(Accessor reader) const {
    return reader.epoch != epoch_ || writer_ == reader.invocation || writer_ == kUnanimous;
  }
  // False if the write races with another of a different value.
  bool Write(Accessor writer, bool same_value);

 private:
  static constexpr uint16_t kUnanimous = 0xFFFE;  // Also: nobody.
  static constexpr uint16_t kRace = 0xFFFF;

  uint16_t writer_ = kUnanimous;
  uint16_t epoch_ = 0xFFFF;
};

// The bits in which another write must agree with this one not to race with it. Zeros of either
// sign agree: an optimizer may change the sign of one and not of the other.
uint64_t BitsThatRace(Scalar scalar, Bits value);

// One word of workgroup memory.
struct SharedWord {
  uint32_t bits = 0;
  bool defined = false;
  Ownership owner;
};

// A scalar in a buffer.
struct Address {
  uint32_t trial = 0;  // In the batch.
  InterfaceKey key;
  uint32_t offset = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the implied comparison with 0.
  auto operator<=>(const Address&) const = default;
};

// What has been written to the buffers of a batch of trials. Buffers have no end, and start out
// with the values that Inputs gives.
class BufferWrites {
 public:
  void Clear() { words_.clear(); }
  bool empty() const { return words_.empty(); }
  bool Holds(const Address& address) const { return words_.contains(address); }  // A whole word.
  bool full() const { return words_.size() >= kMaxWords; }

  // Without a reader, the value after the last invocation has ended.
  Bits Read(Address address, Scalar scalar, uint64_t initial, std::optional<Accessor> reader) const;
  void Write(Address address, Scalar scalar, Bits value, Accessor writer);

  // The scalars that were written, each with the type of its last write.
  std::vector<std::pair<Address, Scalar>> Written() const;

 private:
  static constexpr size_t kMaxWords = 1 << 20;

  struct Byte {
    uint8_t bits = 0;
    bool written = false;
    bool defined = false;
    bool starts_scalar = false;
    Scalar scalar;
    Ownership owner;
  };
  struct Hash {
    size_t operator()(const Address& address) const;
  };

  std::unordered_map<Address, std::array<Byte, 4>, Hash> words_;
};

}  // namespace spvfold::verify
