#include "binary/framing.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "grammar/first_word.h"

namespace spvfold::binary {
namespace {

using Words = std::span<const uint32_t>;

constexpr size_t kMaxInputWords = (size_t{256} << 20) / sizeof(uint32_t);

Framing Fail(const std::string& message) { return {Status::Error(message)}; }

// What shows that a module was cut between two instructions.
class Outline {
 public:
  void Add(Words instruction, size_t end) {
    const auto word = [&](size_t i) { return i < instruction.size() ? instruction[i] : 0; };
    switch (grammar::OpcodeOf(instruction[0])) {
      case Op::OpCapability:
        is_library_ |= word(1) == static_cast<uint32_t>(Capability::Linkage);
        break;
      case Op::OpMemoryModel:
        preamble_end_ = end;
        break;
      case Op::OpEntryPoint:
        needed_.push_back(word(2));
        break;
      case Op::OpFunctionCall:
        needed_.push_back(word(3));
        break;
      case Op::OpFunction:
        defined_.push_back(word(2));
        break;
      default:
        break;
    }
  }

  Status Check(size_t size) {
    if (preamble_end_ == 0) return Status::Error("truncated, or it lacks OpMemoryModel");
    if (preamble_end_ == size && !is_library_) {
      return Status::Error("truncated: the module ends before its entry points");
    }
    std::sort(defined_.begin(), defined_.end());
    for (const uint32_t id : needed_) {
      if (!std::binary_search(defined_.begin(), defined_.end(), id)) {
        return Status::Error("truncated, or it lacks the function %" + std::to_string(id));
      }
    }
    return {};
  }

 private:
  std::vector<uint32_t> defined_;  // Functions.
  std::vector<uint32_t> needed_;
  bool is_library_ = false;
  size_t preamble_end_ = 0;
};

}  // namespace

std::string At(size_t offset) { return " at word " + std::to_string(offset); }

Status CheckHeader(Words words) {
  if (words.empty()) return Status::Error("the module is empty");
  if (words[0] != grammar::kMagicNumber) return Status::Error("not SPIR-V: wrong magic number");
  if (words.size() < grammar::kHeaderWords) return Status::Error("truncated in the header");
  if (words.size() > kMaxInputWords) return Status::Error("larger than the limit of 256 MB");
  return {};
}

Framing CheckFraming(Words words) {
  if (Status status = CheckHeader(words); !status.ok()) return {std::move(status)};
  Outline outline;
  size_t unknown = 0;
  size_t stray = 0;
  bool in_function = false;
  bool after_function = false;
  for (size_t offset = grammar::kHeaderWords; offset < words.size();) {
    const uint32_t size = grammar::WordCount(words[offset]);
    const Op op = grammar::OpcodeOf(words[offset]);
    if (size == 0) return Fail("garbage: an instruction has no length" + At(offset));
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
    outline.Add(words.subspan(offset, size), offset + size);
    offset += size;
  }
  if (in_function) return Fail("truncated: the last function has no end" + At(words.size()));
  if (stray != 0) return Fail("garbage after the last function" + At(stray));
  return {outline.Check(words.size()), unknown};
}

}  // namespace spvfold::binary
