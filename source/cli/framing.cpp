#include "cli/framing.h"

#include <algorithm>
#include <string>
#include <vector>

#include "grammar/grammar.h"

namespace spvfold::cli {
namespace {

Op OpOf(uint32_t word) { return grammar::CoreOp(word & 0xFFFF); }
size_t LengthOf(uint32_t word) { return word >> 16; }

struct Outline {
  std::vector<uint32_t> defined_functions;
  std::vector<uint32_t> needed_functions;
  bool in_function = false;
  bool is_library = false;
  size_t preamble_end = 0;   // Past OpMemoryModel.
  size_t functions_end = 0;  // Past the last OpFunctionEnd.

  void Add(std::span<const uint32_t> instruction, size_t end) {
    const auto word = [&](size_t i) { return i < instruction.size() ? instruction[i] : 0; };
    switch (OpOf(instruction[0])) {
      case Op::OpCapability:
        is_library |= word(1) == static_cast<uint32_t>(Capability::Linkage);
        break;
      case Op::OpMemoryModel:
        preamble_end = end;
        break;
      case Op::OpEntryPoint:
        needed_functions.push_back(word(2));
        break;
      case Op::OpFunctionCall:
        needed_functions.push_back(word(3));
        break;
      case Op::OpFunction:
        defined_functions.push_back(word(2));
        in_function = true;
        break;
      case Op::OpFunctionEnd:
        in_function = false;
        functions_end = end;
        break;
      default:
        break;
    }
  }
};

// The offset of the first opcode that the grammar lacks, or the module's size.
size_t FirstUnknown(std::span<const uint32_t> words) {
  size_t at = grammar::kHeaderWords;
  while (at < words.size() && grammar::Info(OpOf(words[at])).known()) at += LengthOf(words[at]);
  return at;
}

Status CheckOutline(Outline& outline, std::span<const uint32_t> words) {
  if (outline.in_function) return Status::Error("truncated: the module ends within a function");
  if (outline.preamble_end == 0) return Status::Error("truncated, or it lacks OpMemoryModel");
  if (outline.preamble_end == words.size() && !outline.is_library) {
    return Status::Error("truncated: the module ends before its entry points");
  }

  std::vector<uint32_t>& defined = outline.defined_functions;
  std::sort(defined.begin(), defined.end());
  for (const uint32_t id : outline.needed_functions) {
    if (!std::binary_search(defined.begin(), defined.end(), id)) {
      return Status::Error("truncated, or it lacks the function %" + std::to_string(id));
    }
  }

  // An extension that puts new instructions after the functions also declares something before.
  if (outline.functions_end != 0 && outline.functions_end < words.size()) {
    const size_t unknown = FirstUnknown(words);
    if (unknown >= outline.functions_end && unknown < words.size()) {
      return Status::Error("garbage after the last function, at word " + std::to_string(unknown));
    }
  }
  return {};
}

}  // namespace

Status CheckFraming(std::span<const uint32_t> words) {
  Outline outline;
  for (size_t at = grammar::kHeaderWords; at < words.size();) {
    const size_t length = LengthOf(words[at]);
    if (length == 0) {
      return Status::Error("garbage at word " + std::to_string(at) + ": a word count of zero");
    }
    if (length > words.size() - at) {
      return Status::Error("truncated, or followed by garbage: the instruction at word " +
                           std::to_string(at) + " runs past the end");
    }
    outline.Add(words.subspan(at, length), at + length);
    at += length;
  }
  return CheckOutline(outline, words);
}

}  // namespace spvfold::cli
