#include "binary/framing.h"

namespace spvfold::binary {
namespace {

constexpr size_t kMaxInputWords = (size_t{256} << 20) / sizeof(uint32_t);

Framing Fail(const std::string& message) { return {Status::Error(message)}; }

}  // namespace

std::string At(size_t offset) { return " at word " + std::to_string(offset); }

Framing CheckFraming(std::span<const uint32_t> words) {
  if (words.empty()) return Fail("the module is empty");
  if (words[0] != grammar::kMagicNumber) return Fail("not SPIR-V: wrong magic number");
  if (words.size() < grammar::kHeaderWords) return Fail("truncated in the header");
  if (words.size() > kMaxInputWords) return Fail("larger than the limit of 256 MB");

  size_t count = 0;
  size_t unknown = 0;
  size_t stray = 0;
  bool in_function = false;
  bool after_function = false;
  for (size_t offset = grammar::kHeaderWords; offset < words.size(); ++count) {
    const uint32_t size = words[offset] >> 16;
    const Op op = OpcodeOf(words[offset]);
    if (size == 0) return Fail("an instruction has no length" + At(offset));
    if (size > words.size() - offset) {
      return Fail("truncated, or garbage at the end: an instruction overruns the module" +
                  At(offset));
    }
    if (unknown == 0 && !grammar::Info(op).known()) unknown = offset;
    if (after_function && !in_function && stray == 0 && !MayFollowFunctions(op)) stray = offset;
    if (op == Op::OpFunction || op == Op::OpFunctionEnd) {
      if (in_function == (op == Op::OpFunction)) return Fail("misplaced function" + At(offset));
      in_function = !in_function;
      after_function = true;
    }
    offset += size;
  }
  if (in_function) return Fail("truncated: the last function has no end" + At(words.size()));
  if (stray != 0) return Fail("garbage after the last function" + At(stray));
  return {.instructions = count, .first_unknown = unknown};
}

}  // namespace spvfold::binary
