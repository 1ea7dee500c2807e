#include "verify/memory.h"

#include "verify/random.h"

namespace spvfold::verify {
namespace {

Address WordOf(Address address, uint32_t byte) {
  address.offset = (address.offset + byte) & ~3u;
  return address;
}

}  // namespace

bool Ownership::Write(Accessor writer, bool same_value) {
  if (writer.epoch != epoch_ || writer_ == writer.invocation) {
    writer_ = writer.invocation;
  } else {
    writer_ = same_value && writer_ != kRace ? kUnanimous : kRace;
  }
  epoch_ = writer.epoch;
  return writer_ != kRace;
}

uint64_t BitsThatRace(Scalar scalar, Bits value) {
  const uint64_t magnitude = eval::LowBits(scalar.width - 1);
  return scalar.is_float() && (value.value_or(1) & magnitude) == 0 ? magnitude : ~uint64_t{0};
}

size_t BufferWrites::Hash::operator()(const Address& address) const {
  return Mix(address.key.bits(), uint64_t{address.trial} << 32 | address.offset);
}

Bits BufferWrites::Read(Address address, Scalar scalar, uint64_t initial,
                        std::optional<Accessor> reader) const {
  uint64_t bits = initial;
  auto word = words_.end();
  for (uint32_t i = 0; i < scalar.bytes(); ++i) {
    const uint32_t position = (address.offset + i) % 4;
    if (i == 0 || position == 0) word = words_.find(WordOf(address, i));
    if (word == words_.end() || !word->second[position].written) continue;
    const Byte& byte = word->second[position];
    if (!byte.defined || (reader && !byte.owner.MayRead(*reader))) return std::nullopt;
    bits = (bits & ~(uint64_t{0xFF} << 8 * i)) | uint64_t{byte.bits} << 8 * i;
  }
  return bits;
}

void BufferWrites::Write(Address address, Scalar scalar, Bits value, Accessor writer) {
  std::array<Byte, 4>* word = nullptr;
  for (uint32_t i = 0; i < scalar.bytes(); ++i) {
    const uint32_t position = (address.offset + i) % 4;
    if (i == 0 || position == 0) word = &words_[WordOf(address, i)];
    Byte& byte = (*word)[position];
    const auto bits = static_cast<uint8_t>(value.value_or(0) >> 8 * i);
    const bool same = ((byte.bits ^ bits) & BitsThatRace(scalar, value) >> 8 * i) == 0;
    byte.defined = byte.owner.Write(writer, byte.defined && same) && value;
    byte.bits = bits;
    byte.written = true;
    byte.starts_scalar = i == 0;
    byte.scalar = scalar;
  }
}

std::vector<std::pair<Address, Scalar>> BufferWrites::Written() const {
  std::vector<std::pair<Address, Scalar>> scalars;
  for (const auto& [address, bytes] : words_) {
    for (uint32_t i = 0; i < 4; ++i) {
      if (!bytes[i].starts_scalar) continue;
      scalars.push_back({{address.trial, address.key, address.offset + i}, bytes[i].scalar});
    }
  }
  return scalars;
}

}  // namespace spvfold::verify
