#include "binary/reader.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "binary/debug_reader.h"
#include "binary/decoder.h"
#include "binary/framing.h"
#include "binary/structure.h"
#include "grammar/families.h"
#include "grammar/first_word.h"
#include "ir/annotations.h"
#include "ir/origin.h"
#include "ir/policy.h"
#include "ir/traits.h"

namespace spvfold::binary {
namespace {

using ir::Attributes;
using ir::Id;
using ir::Node;
using Words = std::span<const uint32_t>;

// Types, constants and variables of extensions, which are carried through like the core's.
bool IsOtherDeclaration(std::string_view name) {
  return name.find("INTEL") == std::string_view::npos &&
         (name.starts_with("OpType") || name.starts_with("OpConstant") ||
          name.starts_with("OpSpecConstant") || name == "OpUntypedVariableKHR" ||
          name == "OpPoisonKHR");
}

// Those of SPIR-V 1.0 that need no look at the grammar. `words` starts at the word before the kind.
bool IsCommonDecoration(Words words) {
  return words.size() >= 2 && words[1] <= static_cast<uint32_t>(Decoration::Offset) &&
         words[1] != static_cast<uint32_t>(Decoration::UniformId);
}

class Reader {
 public:
  Reader(Bodies bodies, ir::Module& module)
      : words_(module.words), bodies_(bodies), module_(module), in_(module, reading_) {
    const size_t expected = words_.size() / 4;
    module_.sources.reserve(expected);
    body_nodes_.reserve(expected);
    module_.annotations.reserve(expected / 4);
    module_.declarations.reserve(expected / 4);
  }

  Reading Run() {
    if (ReadInstructions() && in_.ResolveForwardReferences() && AttachAnnotations() &&
        CheckCompleteness()) {
      IndexMemberAnnotations(module_);
      KeepNamedIds();
      FindRootFunctions();
      BuildBodies();
      return std::move(reading_);
    }
    // Damage comes first, so that a truncated or garbage-ended module is never taken for a new one.
    auto [status, unknown] = CheckFraming(words_);
    if (!status.ok()) return {std::move(status)};
    if (unknown == 0) return std::move(reading_);
    return {
        {},
        "unknown opcode " + std::to_string(words_[unknown] & grammar::kOpCodeMask) + At(unknown)};
  }

 private:
  struct Body {
    size_t end = 0;  // In `body_nodes_`. Its start, while it is being read.
    bool has_debug_info = false;
    bool has_old_debug_info = false;  // Of the set DebugInfo, which stays among the nodes.
  };

  // Stops without a message at damage, or at an unknown opcode.
  bool ReadInstructions() {
    while (in_.offset < words_.size()) {
      const uint32_t size = grammar::WordCount(words_[in_.offset]);
      const Op op = grammar::OpcodeOf(words_[in_.offset]);
      if (size == 0 || size > words_.size() - in_.offset || !grammar::Info(op).known() ||
          !MayStandHere(op)) {
        return false;
      }
      const Words words = words_.subspan(in_.offset, size);
      if (op != Op::OpNop && !(in_.in_function ? ReadInFunction(op, words) : ReadGlobal(op, words)))
        return false;
      in_.offset += size;
      if (in_.in_function) in_.DecodeRun(body_nodes_);
    }
    return !in_.in_function;
  }

  bool MayStandHere(Op op) const {
    if (in_.in_function) return op != Op::OpFunction;
    return module_.functions.empty() ? op != Op::OpFunctionEnd : MayFollowFunctions(op);
  }

  bool ReadGlobal(Op op, Words words) {
    switch (op) {
      case Op::OpName:
      case Op::OpMemberName:
        if (words.size() < (op == Op::OpName ? 3U : 4U)) return in_.Malformed(op);
        module_.annotations.push_back({.offset = in_.offset});
        return true;
      case Op::OpDecorate:
      case Op::OpMemberDecorate:
        if (IsCommonDecoration(words.subspan(op == Op::OpDecorate || words.size() < 2 ? 1 : 2))) {
          module_.annotations.push_back({.offset = in_.offset});
          return true;
        }
        [[fallthrough]];
      case Op::OpDecorateId:
      case Op::OpDecorateString:
      case Op::OpMemberDecorateIdEXT:
      case Op::OpMemberDecorateString:
        module_.annotations.push_back({.offset = in_.offset});
        return in_.NoteIds(op, words.subspan(1));
      case Op::OpGroupDecorate:
      case Op::OpGroupMemberDecorate: {
        group_uses_.push_back(in_.offset);
        const size_t step = op == Op::OpGroupDecorate ? 1 : 2;
        return (words.size() >= 2 && words.size() % step == 0) || in_.Malformed(op);
      }
      case Op::OpDecorationGroup:
        return static_cast<bool>(in_.Decode(op, words));
      case Op::OpCapability:
      case Op::OpExtension:
      case Op::OpExtInstImport:
      case Op::OpMemoryModel:
      case Op::OpSamplerImageAddressingModeNV:
      case Op::OpEntryPoint:
      case Op::OpExecutionMode:
      case Op::OpExecutionModeId:
      case Op::OpString:
      case Op::OpSource:
      case Op::OpSourceContinued:
      case Op::OpSourceExtension:
      case Op::OpModuleProcessed:
        return ReadPreamble(op, words);
      case Op::OpLine:
      case Op::OpNoLine:
        return ReadLine(op, words);
      case Op::OpFunction:
        return BeginFunction(words);
      default:
        return ReadDeclaration(op, words);
    }
  }

  bool ReadPreamble(Op op, Words words) {
    const Id id = in_.DecodeIds(op, words);
    if (!id) return false;
    (op == Op::OpModuleProcessed ? module_.processed : module_.preamble).push_back(id);
    if (op == Op::OpCapability) module_.capabilities.push_back(static_cast<Capability>(words[1]));
    if (op == Op::OpMemoryModel) module_.addressing = static_cast<AddressingModel>(words[1]);
    if (op == Op::OpMemoryModel) module_.is_kernel = module_.Has(Capability::Kernel);
    if (op == Op::OpExecutionMode || op == Op::OpExecutionModeId) {
      module_.has_unknown_modes |= module_[id].attributes.has(Attributes::kSealed);
    }
    if (op != Op::OpExtInstImport) return true;

    const std::string name = grammar::ReadString(words.subspan(2));
    if (name == "GLSL.std.450") {
      module_.glsl_import = id;
      in_.sets[id] = kFirstGlslOp;
    } else if (name == "OpenCL.std") {
      module_.opencl_import = id;
      in_.sets[id] = kFirstClOp;
    } else if (name.starts_with("NonSemantic.")) {
      module_.non_semantic_imports.push_back(id);
      if (name.starts_with("NonSemantic.Shader.DebugInfo")) module_.debug.imports.push_back(id);
    } else if (name == "OpenCL.DebugInfo.100" || name == "DebugInfo") {
      in_.sets[id] = name == "DebugInfo" ? kFirstOldDebugOp : kFirstClDebugOp;
      module_.non_semantic_imports.push_back(id);
      (name == "DebugInfo" ? old_debug_imports_ : module_.debug.imports).push_back(id);
    } else if (!name.starts_with("SPV_AMD_")) {
      in_.sets[id] = kUnknownSet;
    }
    return true;
  }

  bool ReadDeclaration(Op op, Words words) {
    const bool core = grammar::kCoreDeclarations.Has(op) || op == Op::OpVariable ||
                      op == Op::OpUndef || MayFollowFunctions(op);
    if (!core && !IsOtherDeclaration(grammar::Info(op).name)) {
      return in_.Unsupported(grammar::Info(op).name + (" outside a function" + At(in_.offset)));
    }
    const Id id = in_.Decode(op, words);
    if (!id) return false;
    if (grammar::IsExtended(module_[id].op)) return in_.Malformed(op);
    (module_.functions.empty() ? module_.declarations : module_.trailer).push_back(id);
    return true;
  }

  bool ReadLine(Op op, Words words) {
    in_.line = {};
    if (op == Op::OpNoLine) return true;
    module_.has_lines = true;
    in_.line = in_.Decode(op, words);
    return static_cast<bool>(in_.line);
  }

  bool BeginFunction(Words words) {
    const Id id = in_.Decode(Op::OpFunction, words);
    if (!id) return false;
    module_.function_index[id] = static_cast<uint32_t>(module_.functions.size());
    module_.functions.push_back({.node = id});
    function_bodies_.push_back({.end = body_nodes_.size()});
    in_.in_function = true;
    return true;
  }

  bool ReadInFunction(Op op, Words words) {
    if (op == Op::OpLine || op == Op::OpNoLine) return ReadLine(op, words);

    if (op == Op::OpFunctionEnd) {
      function_bodies_.back().end = body_nodes_.size();
      in_.in_function = false;
      in_.line = {};
      return true;
    }
    // A line lasts to the end of its block.
    if (op == Op::OpLabel && body_nodes_.size() != function_bodies_.back().end) in_.line = {};
    const Id id = in_.Decode(op, words);
    if (!id) return false;
    if (op == Op::OpFunctionParameter) {
      module_.functions.back().parameters.push_back(id);
      return true;
    }
    const bool old = module_[id].op == Op::OpExtInst &&
                     std::ranges::count(old_debug_imports_, module_.operand(id, 0)) != 0;
    if (old || DebugOpOf(module_, id)) {
      function_bodies_.back().has_debug_info = true;
      function_bodies_.back().has_old_debug_info |= old;
      // SPIRV-Tools leaves these between blocks, where they describe nothing.
      const bool in_block = body_nodes_.size() != function_bodies_.back().end &&
                            !HasTrait(module_[body_nodes_.back()].op, ir::kTerminator);
      if (!in_block) return true;
    }
    module_.has_bit_fields |= grammar::kBitFieldOperations.Has(op);
    if (op == Op::OpBitcast) {
      const Id type = module_[module_.operand(id, 0)].type;
      const Id lane = module_[type].op == Op::OpTypeVector ? module_.operand(type, 0) : type;
      module_.casts_floats |= module_[lane].op == Op::OpTypeFloat;
    }
    body_nodes_.push_back(id);
    return true;
  }

  void KeepNamedIds() {
    for (const uint32_t word : in_.named) {
      const Id id = in_.Lookup(word);
      if (!id || module_[id].op == Op::OpDecorationGroup) continue;
      if (module_[id].has(Node::kGlobal)) {
        module_.pinned.push_back(id);
        continue;
      }
      module_[id].attributes.bits |=
          Attributes::kPinned | Attributes::kSealed | Attributes::kKeepsId;
      module_.has_sealed = true;
      in_.ReserveId(word);
    }
  }

  void Attach(uint32_t index, Id target) {
    ir::Annotation& annotation = module_.annotations[index];
    annotation.target = target;
    annotation.next = std::exchange(module_.sources[target.index].annotation, index);
    module_[target].flags |= Node::kAnnotated;
    const std::optional<ir::Decorated> decoration = ReadDecoration(module_, annotation);
    if (!decoration) return;
    // A global is never moved, nor merged if it is decorated.
    const bool judged = !AddAttribute(*decoration, module_[target].attributes) &&
                        !module_[target].has(Node::kGlobal);
    if (const ir::Limits limits = judged ? LimitsOf(*decoration) : 0;
        (limits & ir::Limit::kPinsValue) != 0) {
      const bool seals = (limits & ir::Limit::kSealsValue) != 0;
      module_[target].attributes.bits |= Attributes::kPinned | (seals ? Attributes::kSealed : 0);
      module_.has_sealed |= seals;
    }
    if (decoration->Is(BuiltIn::WorkgroupSize)) module_.workgroup_size = annotation.target;
    module_.has_position |= decoration->Is(BuiltIn::Position);
    module_.has_volatile |= decoration->kind == Decoration::Volatile;
    module_.has_coherent |= decoration->kind == Decoration::Coherent;
    module_.has_fast_math |= decoration->kind == Decoration::FPFastMathMode;
    module_.has_strict |=
        decoration->kind == Decoration::Invariant || decoration->kind == Decoration::NoContraction;
  }

  bool AttachAnnotations() {
    for (uint32_t i = 1; i < module_.annotations.size(); ++i) {
      const uint32_t offset = module_.annotations[i].offset;
      const Id target = in_.Lookup(words_[offset + 1]);
      if (!target) return in_.Undefined(words_[offset + 1], offset);
      Attach(i, target);
    }
    return std::all_of(group_uses_.begin(), group_uses_.end(),
                       [&](uint32_t offset) { return ApplyGroup(offset); });
  }

  // Gives each target its own copy of the group's decorations; the group itself is not written.
  bool ApplyGroup(uint32_t offset) {
    const Words words = module_.instruction(offset);
    const bool members = grammar::OpcodeOf(words[0]) == Op::OpGroupMemberDecorate;
    const Id group = in_.Lookup(words[1]);
    if (!group) return in_.Undefined(words[1], offset);
    for (size_t w = 2; w < words.size(); w += members ? 2 : 1) {
      const Id target = in_.Lookup(words[w]);
      if (!target) return in_.Undefined(words[w], offset);
      for (uint32_t i = module_.source(group).annotation; i != 0; i = module_.annotations[i].next) {
        ir::Annotation copy = module_.annotations[i];
        if (!ReadDecoration(module_, copy)) continue;
        if (module_.annotations.size() > 16 * words_.size()) return in_.Unsupported("vast groups");
        if (members) copy.group_member = words[w + 1];
        module_.annotations.push_back(copy);
        Attach(static_cast<uint32_t>(module_.annotations.size() - 1), target);
      }
    }
    return true;
  }

  bool CheckCompleteness() {
    const auto has = [&](Op op) {
      return std::any_of(module_.preamble.begin(), module_.preamble.end(),
                         [&](Id id) { return module_[id].op == op; });
    };
    if (!has(Op::OpMemoryModel)) return in_.Fail("truncated: there is no OpMemoryModel");
    if (!has(Op::OpEntryPoint) && !module_.Has(Capability::Linkage)) {
      return in_.Fail("truncated: there is no OpEntryPoint");
    }
    return true;
  }

  void FindRootFunctions() {
    const auto add = [&](Id id) {
      if (const auto function = module_.FunctionIndex(id))
        module_.root_functions.push_back(*function);
    };
    for (const std::vector<Id>* section :
         {&module_.preamble, &module_.declarations, &module_.trailer}) {
      for (const Id id : *section) {
        if (IsWeakDescription(module_, id)) continue;
        for (const uint32_t operand : module_.operand_words(id)) add({operand});
      }
    }
    for (const Id id : module_.pinned) add(id);
    for (const ir::Function& function : module_.functions) {
      for (const Decoration kind :
           {Decoration::LinkageAttributes, Decoration::ReferencedIndirectlyINTEL}) {
        if (FindDecoration(module_, function.node, kind)) add(function.node);
      }
    }
  }

  // Regions copy their nodes, and make their own phis and branches.
  bool NeedsBlocks(Id id) const {
    const Node& node = module_[id];
    const bool shapes =
        node.op == Op::OpPhi || node.op == Op::OpLabel || node.op == Op::OpLoopMerge;
    return node.attributes.has(shapes ? Attributes::kSealed : Attributes::kKeepsId);
  }

  void BuildBodies() {
    Structurer structurer(module_);
    if (module_.debug.present()) {
      module_.debug.functions.resize(module_.functions.size());
      module_.debug.subjects.resize(1);
    }
    size_t begin = 0;
    for (size_t i = 0; i < module_.functions.size() && reading_.status.ok(); ++i) {
      const Body& body = function_bodies_[i];
      std::span<const Id> nodes = body_nodes_.view().subspan(begin, body.end - begin);
      const bool detaches =
          body.has_debug_info && !body.has_old_debug_info && CanDetachDebugInfo(module_, nodes);
      std::vector<Id> code;
      if (detaches) nodes = code = DetachPlaces(module_, static_cast<uint32_t>(i), nodes);
      module_.code_size += static_cast<uint32_t>(nodes.size());
      ir::Function& function = module_.functions[i];
      const auto any = [&](auto test) {
        return module_.has_sealed &&
               (std::ranges::any_of(nodes, test) || std::ranges::any_of(function.parameters, test));
      };
      const auto seals = [&](Id id) {
        return (LimitsOf(module_, id) & ir::Limit::kSealsFunction) != 0;
      };
      function.sealed = seals(function.node) || any(seals);
      const bool as_regions = bodies_ == Bodies::kRegions && (detaches || !body.has_debug_info) &&
                              !function.sealed && !any([&](Id id) { return NeedsBlocks(id); });
      if (!nodes.empty()) reading_.status = structurer.Run(nodes, as_regions, function);
      if (detaches && reading_.status.ok())
        module_.code_size -= DetachValues(module_, static_cast<uint32_t>(i));
      begin = body.end;
    }
  }

  Words words_;
  Bodies bodies_;
  ir::Module& module_;
  Reading reading_;
  Decoder in_;

  std::vector<uint32_t> group_uses_;
  std::vector<Id> old_debug_imports_;
  Arena<Id> body_nodes_;
  std::vector<Body> function_bodies_;
};

}  // namespace

Reading Read(Words words, Bodies bodies, ir::Module& module) {
  if (Status status = CheckHeader(words); !status.ok()) return {std::move(status)};
  module.LoadWords(words);
  return Reader(bodies, module).Run();
}

}  // namespace spvfold::binary
