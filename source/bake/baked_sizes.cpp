// The library has no validator, so baking itself refuses the sizes that would make a module
// invalid.

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "bake/baking.h"
#include "grammar/first_word.h"
#include "ir/annotations.h"
#include "ir/constants.h"

namespace spvfold::bake {
namespace {

using ir::Id;
using ir::Module;
using Kind = ir::Type::Kind;

// The operands of a declaration or execution mode that must be at least 1.
struct Sizes {
  const char* what = nullptr;
  uint32_t first = 0;
  uint32_t count = 0;
};

Sizes SizesOf(const Module& module, Id id) {
  switch (module[id].op) {
    case Op::OpTypeArray:
      return {"the length of an array", 1, 1};
    case Op::OpTypeVectorIdEXT:
      return {"the length of a vector", 1, 1};
    case Op::OpTypeCooperativeMatrixKHR:
    case Op::OpTypeCooperativeMatrixNV:
      return {"the size of a cooperative matrix", 2, 2};
    case Op::OpExecutionModeId: {
      const auto mode = static_cast<ExecutionMode>(module.words[module.source(id).offset + 2]);
      return mode == ExecutionMode::LocalSizeId ? Sizes{"the workgroup size", 1, 3} : Sizes{};
    }
    case Op::OpConstantComposite: {
      const bool is_size = FindDecoration(module, id, Decoration::BuiltIn) ==
                           static_cast<uint32_t>(BuiltIn::WorkgroupSize);
      return is_size ? Sizes{"the workgroup size", 0, 3} : Sizes{};
    }
    default:
      return {};
  }
}

class SizeCheck {
 public:
  SizeCheck(const Module& module, const Baking& baking, std::span<const uint32_t> words)
      : module_(module), words_(words) {
    for (const Baking::Constant& constant : baking.constants) {
      causes_[module.source(constant.node).result] = {constant.node};
    }
  }

  Status Run() {
    for (const std::vector<Id>* section : {&module_.declarations, &module_.preamble}) {
      for (const Id id : *section) {
        const std::set<Id> causes = FindCauses(id);
        Measure(id);
        const std::string fault = causes.empty() ? "" : FaultOf(id);
        if (!fault.empty() && IsWritten(id)) return Status::Error(fault + Names(causes));
      }
    }
    return {};
  }

 private:
  // Enough for a message, and few enough that a long chain of expressions stays cheap.
  static constexpr size_t kMaxCauses = 8;

  // The baked constants that a global was made from. Folding has replaced the operands of the
  // nodes, so this follows the input's words.
  std::set<Id> FindCauses(Id id) {
    const std::span<const uint32_t> words = module_.instruction(module_.source(id).offset);
    const Op op = grammar::OpcodeOf(words[0]);
    const grammar::OpInfo& info = grammar::Info(op);
    const auto operands = words.subspan(1 + info.has_type + info.has_result);
    std::set<Id> causes;
    const auto include = [&](uint32_t word) {
      const auto found = causes_.find(word);
      if (found == causes_.end() || causes.size() >= kMaxCauses) return;
      causes.insert(found->second.begin(), found->second.end());
    };
    if (op == Op::OpEntryPoint || op == Op::OpExtInst) return causes;
    if (info.has_type) include(words[1]);
    grammar::ClassifyOperands(op, operands, kinds_);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (kinds_[i] == grammar::Word::kId) include(operands[i]);
    }
    if (info.has_result && !causes.empty()) causes_[module_.source(id).result] = causes;
    return causes;
  }

  std::string Names(const std::set<Id>& causes) const {
    std::string names;
    for (const Id cause : causes) {
      const std::string name = FindName(module_, cause);
      if (!name.empty()) names += (names.empty() ? "; it depends on `" : ", `") + name + "`";
    }
    return names;
  }

  std::optional<int64_t> Number(Id id, uint32_t operand) const {
    return IndexValue(module_, module_.canonical(module_.operand(id, operand)));
  }

  // Up to the end of the last scalar. For a matrix, whose stride its struct knows, at least that.
  uint64_t BytesOf(Id type) const {
    const auto found = bytes_.find(type);
    const eval::Shape shape = module_.type(type).shape;
    return found != bytes_.end()        ? found->second
           : module_.type(type).numeric ? shape.lanes() * shape.width / 8
                                        : 0;
  }

  // The members that have an offset, by rising offset.
  std::vector<std::pair<uint32_t, uint32_t>> Offsets(Id type) const {
    std::vector<std::pair<uint32_t, uint32_t>> offsets;
    AnyDecoration(module_, type, [&](const ir::Decorated& d) {
      if (d.kind == Decoration::Offset && !d.operands.empty())
        offsets.emplace_back(d.operands[0], d.member);
      return false;
    });
    std::ranges::sort(offsets);
    return offsets;
  }

  void Measure(Id id) {
    const uint64_t element = BytesOf(module_.operand(id, 0));
    const uint64_t length = std::clamp<int64_t>(Number(id, 1).value_or(1), 1, UINT32_MAX);
    uint64_t bytes = 0;
    if (module_[id].op == Op::OpTypeArray) {
      bytes =
          FindDecoration(module_, id, Decoration::ArrayStride).value_or(0) * (length - 1) + element;
    } else if (module_[id].op == Op::OpTypeVectorIdEXT) {
      bytes = length * element;
    } else if (module_[id].op == Op::OpTypeStruct) {
      for (const auto& [offset, member] : Offsets(id))
        bytes = offset + BytesOf(module_.operand(id, member));
    }
    if (bytes != 0) bytes_[id] = std::min<uint64_t>(bytes, UINT32_MAX);
  }

  std::string FaultOf(Id id) const {
    const std::string with = " with these specialization constants";
    const Sizes sizes = SizesOf(module_, id);
    for (uint32_t i = sizes.first; i < sizes.first + sizes.count; ++i) {
      if (const int64_t size = Number(id, i).value_or(1); size < 1) {
        return sizes.what + (" would be " + std::to_string(size)) + with +
               ", and must be at least 1";
      }
    }
    const Op op = module_[id].op;
    const std::optional<uint32_t> stride = FindDecoration(module_, id, Decoration::ArrayStride);
    if (module_.type(id).kind == Kind::kArray && stride &&
        BytesOf(module_.operand(id, 0)) > *stride) {
      return "the elements of an array would overlap" + with;
    }
    if (op == Op::OpTypeStruct) {
      const std::vector<std::pair<uint32_t, uint32_t>> offsets = Offsets(id);
      for (size_t i = 1; i < offsets.size(); ++i) {
        const auto [offset, member] = offsets[i - 1];
        if (offset + BytesOf(module_.operand(id, member)) <= offsets[i].first) continue;
        const std::string name = FindName(module_, id, member);
        const std::string what = name.empty() ? std::to_string(member) : "`" + name + "`";
        return ("member " + what).append(" of a block would overlap the next").append(with);
      }
    }
    const Id type = module_[id].type;
    if (module_[type].op != Op::OpTypeArray && module_[type].op != Op::OpTypeVectorIdEXT) return "";
    const std::optional<int64_t> length = Number(type, 1);
    const int64_t width = module_.type(module_.operand(type, 0)).shape.width;
    const bool data = op == Op::OpConstantDataKHR || op == Op::OpSpecConstantDataKHR;
    const bool parts = op == Op::OpConstantComposite || op == Op::OpSpecConstantComposite;
    const bool fits =
        !length || (data ? (std::min<int64_t>(*length, UINT32_MAX) * width + 31) / 32 ==
                               module_[id].literal_count
                         : !parts || *length == module_[id].id_count);
    return fits ? ""
                : "a constant would not have the " + std::to_string(*length) +
                      " elements of its type" + with;
  }

  // A declaration that only dead code used is not written, and then does no harm.
  bool IsWritten(Id id) const {
    const grammar::OpInfo& info = grammar::Info(module_[id].op);
    if (!info.has_result) return true;
    for (size_t at = grammar::kHeaderWords; at < words_.size();
         at += grammar::WordCount(words_[at])) {
      const bool same_op = grammar::OpcodeOf(words_[at]) == module_[id].op;
      if (same_op && words_[at + 1 + info.has_type] == module_.source(id).result) return true;
    }
    return false;
  }

  const Module& module_;
  std::span<const uint32_t> words_;
  std::map<uint32_t, std::set<Id>> causes_;  // By the input's id.
  std::map<Id, uint64_t> bytes_;
  std::vector<grammar::Word> kinds_;
};

}  // namespace

Status CheckBakedSizes(const Module& module, const Baking& baking,
                       std::span<const uint32_t> words) {
  return baking.reshapes ? SizeCheck(module, baking, words).Run() : Status();
}

}  // namespace spvfold::bake
