#include "interop/debug_info.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "grammar/first_word.h"

namespace spvfold::interop {
namespace {

constexpr std::string_view kNonSemanticExtension = "SPV_KHR_non_semantic_info";
// It only serves the forward references of non-semantic instructions.
constexpr std::string_view kForwardExtension = "SPV_KHR_relaxed_extended_instruction";

struct Instruction {
  Op op;
  uint32_t result;
  std::span<const uint32_t> words;
  std::vector<uint32_t> uses;  // Ids, but not the result type.

  bool is_extended() const { return op == Op::OpExtInst || op == Op::OpExtInstWithForwardRefsKHR; }
};

struct Listing {
  std::span<const uint32_t> unread;
  std::vector<Instruction> instructions;
};

spv_result_t List(void* data, const spv_parsed_instruction_t* parsed) {
  Listing& listing = *static_cast<Listing*>(data);
  Instruction& in = listing.instructions.emplace_back(Instruction{
      grammar::CoreOp(parsed->opcode), parsed->result_id, listing.unread.first(parsed->num_words)});
  listing.unread = listing.unread.subspan(parsed->num_words);
  for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
    if (operand.type == SPV_OPERAND_TYPE_ID) in.uses.push_back(in.words[operand.offset]);
  }
  return SPV_SUCCESS;
}

bool IsAmong(DebugSets sets, std::string_view name) {
  if (name.starts_with("NonSemantic.Shader.DebugInfo.")) return true;
  return sets == DebugSets::kAll && (name == "DebugInfo" || name.starts_with("OpenCL.DebugInfo."));
}

void AppendExtension(std::string_view name, std::vector<uint32_t>& words) {
  const size_t count = name.size() / 4 + 2;
  words.push_back(grammar::FirstWord(Op::OpExtension, count));
  const size_t first = words.size();
  words.resize(first + count - 1);
  for (size_t i = 0; i < name.size(); ++i) {
    words[first + i / 4] |= uint32_t{static_cast<uint8_t>(name[i])} << i % 4 * 8;
  }
}

class Remover {
 public:
  Remover(DebugSets sets, std::span<const Instruction> instructions) {
    for (const Instruction& in : instructions) {
      if (in.op == Op::OpExtension) declared_ |= Name(in) == kNonSemanticExtension;
      if (in.op != Op::OpExtInstImport) continue;
      if (IsAmong(sets, Name(in))) {
        removed_.insert(in.result);
      } else if (Name(in).starts_with("NonSemantic.")) {
        other_sets_.insert(in.result);
      }
    }
    // References may point forward.
    for (size_t known = 0; known != removed_.size();) {
      known = removed_.size();
      for (const Instruction& in : instructions) {
        if (in.is_extended() && IsDebugOrRestsOnIt(in)) removed_.insert(in.result);
      }
    }
  }

  void Copy(const Instruction& in, std::vector<uint32_t>& out) {
    if (in.op != Op::OpCapability && !other_sets_.empty() && !std::exchange(declared_, true)) {
      AppendExtension(kNonSemanticExtension, out);
    }
    if (Goes(in)) return;
    const size_t first = out.size();
    for (const uint32_t& word : in.words) {
      const bool is_target = in.op == Op::OpGroupDecorate && &word != in.words.data();
      if (!is_target || !removed_.contains(word)) out.push_back(word);
    }
    out[first] = grammar::FirstWord(grammar::OpcodeOf(out[first]), out.size() - first);
  }

 private:
  static std::string Name(const Instruction& in) {
    return grammar::ReadString(in.words.subspan(in.op == Op::OpExtension ? 1 : 2));
  }

  bool IsDebugOrRestsOnIt(const Instruction& in) const {
    const uint32_t set = in.uses[0];
    if (!other_sets_.contains(set)) return removed_.contains(set);
    return std::ranges::any_of(in.uses, [&](uint32_t id) { return removed_.contains(id); });
  }

  bool Goes(const Instruction& in) const {
    switch (in.op) {
      case Op::OpName:
      case Op::OpDecorate:
      case Op::OpDecorateId:
      case Op::OpDecorateString:
        return removed_.contains(in.uses[0]);
      case Op::OpExtension:
        return other_sets_.empty() &&
               (Name(in) == kNonSemanticExtension || Name(in) == kForwardExtension);
      default:
        return removed_.contains(in.result);
    }
  }

  std::unordered_set<uint32_t> removed_;
  std::unordered_set<uint32_t> other_sets_;  // Non-semantic ones, such as DebugPrintf.
  bool declared_ = false;                    // SPV_KHR_non_semantic_info.
};

}  // namespace

void RemoveDebugInfo(DebugSets sets, spv_target_env env, std::vector<uint32_t>& words) {
  Listing listing{std::span(words).subspan(grammar::kHeaderWords)};
  const spvtools::Context parser(env);
  if (spvBinaryParse(parser.CContext(), &listing, words.data(), words.size(), nullptr, List,
                     nullptr) != SPV_SUCCESS) {
    return;
  }
  Remover remover(sets, listing.instructions);
  std::vector<uint32_t> kept(words.begin(), words.begin() + grammar::kHeaderWords);
  for (const Instruction& in : listing.instructions) remover.Copy(in, kept);
  words = std::move(kept);
}

}  // namespace spvfold::interop
