#include "binary/reader.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "binary/framing.h"
#include "binary/structure.h"
#include "ir/annotations.h"

namespace spvfold::binary {
namespace {

using ir::Id;
using ir::Node;
using Words = std::span<const uint32_t>;

constexpr uint32_t kGuaranteedIdBound = 4194303;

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
  Reader(Words words, Bodies bodies, ir::Module& module)
      : words_(words), bodies_(bodies), module_(module) {}

  Reading Run() {
    module_.words = words_;
    if (Prepare() && ReadInstructions() && ResolveForwardReferences() && AttachAnnotations() &&
        CheckCompleteness()) {
      FindRootFunctions();
      BuildBodies();
    }
    return std::move(reading_);
  }

 private:
  struct ForwardReference {
    Id node;
    uint32_t operand;
    uint32_t id;
  };
  struct Body {
    size_t end = 0;  // In `body_nodes_`.
    bool has_debug_info = false;
  };

  [[gnu::cold]] bool Fail(const std::string& message) {
    reading_.status = Status::Error(message);
    return false;
  }

  [[gnu::cold]] bool Unsupported(const std::string& what) {
    reading_.unsupported = what;
    return false;
  }

  bool Prepare() {
    const auto [status, count, unknown] = CheckFraming(words_);
    if (!status.ok()) return Fail(status.message());
    if (unknown != 0) {
      return Unsupported("unknown opcode " + std::to_string(words_[unknown] & 0xffff) +
                         At(unknown));
    }
    // The header's bound is only a claim: memory follows the ids that really occur.
    id_limit_ = std::min<size_t>(words_[3], std::max<size_t>(kGuaranteedIdBound, words_.size()));
    nodes_by_id_.resize(std::min<size_t>(id_limit_, words_.size()));
    module_.Reserve(count * 4, words_.size() * 3);
    module_.sources.reserve(count + 1);
    body_nodes_.reserve(count);
    forward_.reserve(count / 4);
    module_.annotations.reserve(count / 4);
    module_.declarations.reserve(count / 4);
    return true;
  }

  bool ReadInstructions() {
    for (offset_ = grammar::kHeaderWords; offset_ < words_.size();
         offset_ += words_[offset_] >> 16) {
      const Words words = module_.instruction(offset_);
      const Op op = OpcodeOf(words[0]);
      if (op == Op::OpNop) continue;
      if (!(in_function_ ? ReadInFunction(op, words) : ReadGlobal(op, words))) return false;
    }
    return true;
  }

  bool ReadGlobal(Op op, Words words) {
    switch (op) {
      case Op::OpName:
      case Op::OpMemberName:
        if (words.size() < (op == Op::OpName ? 3U : 4U)) return Malformed(op);
        module_.annotations.push_back({.offset = offset_});
        return true;
      case Op::OpDecorate:
      case Op::OpMemberDecorate:
        if (IsCommonDecoration(words.subspan(op == Op::OpDecorate || words.size() < 2 ? 1 : 2))) {
          module_.annotations.push_back({.offset = offset_});
          return true;
        }
        [[fallthrough]];
      case Op::OpDecorateId:
      case Op::OpDecorateString:
      case Op::OpMemberDecorateString:
        if (!Classify(op, words.subspan(1))) return false;
        for (size_t i = 1; i < is_id_.size(); ++i) {
          if (is_id_[i] != 0) pinned_ids_.push_back(words[i + 1]);
        }
        module_.annotations.push_back({.offset = offset_});
        return true;
      case Op::OpGroupDecorate:
      case Op::OpGroupMemberDecorate:
        group_uses_.push_back(offset_);
        return Classify(op, words.subspan(1));
      case Op::OpDecorationGroup:
        return static_cast<bool>(ReadNode(op, words));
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
    const Id id = ReadAnyNode(op, words, /*with_literals=*/false);
    if (!id) return false;
    (op == Op::OpModuleProcessed ? module_.processed : module_.preamble).push_back(id);
    if (op == Op::OpCapability) module_.capabilities.push_back(static_cast<Capability>(words[1]));
    if (op == Op::OpMemoryModel) module_.addressing = static_cast<AddressingModel>(words[1]);
    if (op == Op::OpMemoryModel) module_.is_kernel = module_.Has(Capability::Kernel);
    if (op != Op::OpExtInstImport) return true;

    const std::string name = grammar::ReadString(words.subspan(2));
    if (name == "GLSL.std.450") {
      module_.glsl_import = id;
      module_[id].aux = kFirstGlslOp;
    } else if (name == "OpenCL.std") {
      module_.opencl_import = id;
      module_[id].aux = kFirstClOp;
    } else if (name.starts_with("NonSemantic.")) {
      module_.non_semantic_imports.push_back(id);
      if (name.starts_with("NonSemantic.Shader.DebugInfo")) debug_imports_.push_back(id);
    } else if (!name.starts_with("SPV_AMD_")) {
      // Only for the sets above is it known which operands are ids.
      return Unsupported("extended instruction set \"" + name + "\"");
    }
    return true;
  }

  bool ReadDeclaration(Op op, Words words) {
    const bool core = (op >= Op::OpTypeVoid && op <= Op::OpSpecConstantOp) ||
                      op == Op::OpVariable || op == Op::OpUndef || MayFollowFunctions(op);
    if (!core && !IsOtherDeclaration(grammar::Info(op).name)) {
      return Unsupported(grammar::Info(op).name + (" outside a function" + At(offset_)));
    }
    const Id id = ReadNode(op, words);
    if (!id) return false;
    if (grammar::IsExtended(module_[id].op)) return Malformed(op);
    (module_.functions.empty() ? module_.declarations : module_.trailer).push_back(id);
    return true;
  }

  bool ReadLine(Op op, Words words) {
    line_ = {};
    if (op == Op::OpNoLine) return true;
    module_.has_lines = true;
    line_ = ReadNode(op, words);
    return static_cast<bool>(line_);
  }

  bool BeginFunction(Words words) {
    const Id id = ReadNode(Op::OpFunction, words);
    if (!id) return false;
    module_[id].aux = static_cast<uint32_t>(module_.functions.size());
    module_.functions.push_back({.node = id});
    function_bodies_.emplace_back();
    in_function_ = true;
    return true;
  }

  bool ReadInFunction(Op op, Words words) {
    if (op == Op::OpLine || op == Op::OpNoLine) return ReadLine(op, words);

    if (op == Op::OpFunctionEnd) {
      function_bodies_.back().end = body_nodes_.size();
      in_function_ = false;
      line_ = {};
      return true;
    }
    if (op == Op::OpLabel && after_terminator_) line_ = {};
    after_terminator_ = !grammar::Info(op).has_result;
    const Id id = ReadNode(op, words);
    if (!id) return false;
    if (op == Op::OpFunctionParameter) {
      module_.functions.back().parameters.push_back(id);
      return true;
    }
    if (module_[id].op == Op::OpExtInst &&
        std::count(debug_imports_.begin(), debug_imports_.end(), module_.operand(id, 0)) != 0) {
      module_.has_debug_info = function_bodies_.back().has_debug_info = true;
    }
    body_nodes_.push_back(id);
    return true;
  }

  [[gnu::cold]] bool Malformed(Op op) {
    return Fail(std::string("malformed ") + grammar::Info(op).name + At(offset_));
  }

  Id Lookup(uint32_t id) const { return id < nodes_by_id_.size() ? nodes_by_id_[id] : Id{}; }

  bool Classify(Op op, Words operands) {
    switch (grammar::ClassifyOperands(op, operands, is_id_)) {
      case grammar::Match::kOk:
        return true;
      case grammar::Match::kMalformed:
        return Malformed(op);
      default:
        return Unsupported(std::string("an unknown operand of ") + grammar::Info(op).name +
                           At(offset_));
    }
  }

  // A case's literal is as wide as the selector.
  bool ClassifySwitch(Words operands) {
    if (operands.size() < 2) return Malformed(Op::OpSwitch);
    const Id type = module_[Lookup(operands[0])].type;
    const size_t step = module_.literal(type, 0) > 32 ? 3 : 2;
    if (module_[type].op != Op::OpTypeInt || (operands.size() - 2) % step != 0) {
      return Malformed(Op::OpSwitch);
    }
    is_id_.assign(operands.size(), 0);
    is_id_[0] = 1;
    for (size_t i = 1; i < operands.size(); i += step) is_id_[i] = 1;
    return true;
  }

  // An operand of the next node. None until the end, if it is defined later.
  Id Resolve(uint32_t id, uint32_t operand) {
    const Id node = Lookup(id);
    if (!node) forward_.push_back({{module_.size()}, operand, id});
    return node;
  }

  // Sorts operands of no fixed pattern into `ids_` and `literals_`. Says whether the two
  // interleave.
  bool SplitMixed(Words operands) {
    ids_.Truncate(0);
    literals_.clear();
    bool interleaved = false;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (is_id_[i] == 0) {
        literals_.push_back(operands[i]);
        continue;
      }
      interleaved |= !literals_.empty();
      ids_.push_back(Resolve(operands[i], static_cast<uint32_t>(ids_.size())));
    }
    if (!interleaved) return false;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (i % 32 == 0) literals_.push_back(0);
      literals_.back() |= uint32_t{is_id_[i]} << i % 32;
    }
    return true;
  }

  // GLSL.std.450 and OpenCL.std instructions become opcodes of their own.
  bool ResolveExtended(Op& op, Words& operands) {
    if (op != Op::OpExtInst || operands.size() < 2) return true;
    const Node& set = module_[Lookup(operands[0])];
    if (set.op != Op::OpExtInstImport) return Malformed(op);
    if (set.aux == 0) return true;
    op = set.aux == kFirstGlslOp ? grammar::GlslOp(operands[1]) : grammar::ClOp(operands[1]);
    operands = operands.subspan(2);
    return grammar::Info(op).known() || Unsupported("unknown extended instruction" + At(offset_));
  }

  // Gives none on failure.
  Id ReadNode(Op op, Words words) {
    // Most instructions have only ids, all of them defined by now, and then literals.
    const grammar::OpInfo& info = grammar::Info(op);
    const size_t head = 1 + size_t{info.has_type} + size_t{info.has_result};
    const size_t count = words.size() - head;
    const bool bare = count == info.min_operands &&
                      (op == Op::OpLoad || op == Op::OpStore || op == Op::OpVariable);
    if (words.size() < head || count < info.min_operands || count > info.max_operands ||
        op == Op::OpExtInst || (info.leading_ids == grammar::OpInfo::kMixed && !bare)) {
      return ReadAnyNode(op, words, true);
    }

    const size_t id_count = op == Op::OpVariable ? 0
                            : info.leading_ids >= grammar::OpInfo::kAllIds
                                ? count
                                : std::min<size_t>(info.leading_ids, count);
    const Id id = module_.Add(op, id_count, words.subspan(head),
                              [&](uint32_t operand, uint32_t i) { return Resolve(operand, i); });
    return Finish(id, words, 0);
  }

  [[gnu::noinline]] Id ReadAnyNode(Op op, Words words, bool with_literals) {
    const size_t head =
        1 + size_t{grammar::Info(op).has_type} + size_t{grammar::Info(op).has_result};
    if (words.size() < head) return Malformed(op), Id{};
    Words operands = words.subspan(head);
    if (!ResolveExtended(op, operands)) return {};

    const grammar::OpInfo& info = grammar::Info(op);
    if (operands.size() < info.min_operands || operands.size() > info.max_operands) {
      return Malformed(op), Id{};
    }
    if (!(op == Op::OpSwitch ? ClassifySwitch(operands) : Classify(op, operands))) return {};
    const bool interleaved = SplitMixed(operands) && with_literals;
    if (!with_literals) literals_.clear();
    if (literals_.size() > UINT16_MAX) return Unsupported("too long an instruction"), Id{};
    return Finish(module_.Add(op, {}, ids_.view(), literals_), words,
                  interleaved ? Node::kInterleaved : 0);
  }

  // Gives a new node its type, its id and its source.
  Id Finish(Id id, Words words, uint16_t flags) {
    Node& node = module_[id];
    const grammar::OpInfo& info = grammar::Info(node.op);
    node.flags = flags | (in_function_ ? 0 : Node::kGlobal);
    node.origin = id;
    if (info.has_type) {
      node.type = Lookup(words[1]);
      if (!module_[node.type].has(Node::kGlobal) || module_[node.type].type)
        return BadId(words[1], "is not a type"), Id{};
    }
    const uint32_t result = info.has_result ? words[info.has_type ? 2 : 1] : 0;
    module_.sources.push_back({.result = result, .offset = offset_, .line = line_});
    return !info.has_result || Define(result, id) ? id : Id{};
  }

  [[gnu::cold]] bool BadId(uint32_t id, const char* fault) {
    return Fail("%" + std::to_string(id) + " " + fault + At(offset_));
  }

  bool Define(uint32_t result, Id node) {
    if (result == 0 || result >= id_limit_)
      return BadId(result, "is past the id bound or its limit");
    if (result >= nodes_by_id_.size()) {
      nodes_by_id_.resize(std::min<size_t>(id_limit_, size_t{result} * 2));
    }
    if (nodes_by_id_[result]) return BadId(result, "is defined again");
    nodes_by_id_[result] = node;
    if (in_function_) return true;
    std::vector<uint32_t>& reserved = module_.reserved_ids;
    if (result / 32 >= reserved.size()) reserved.resize(nodes_by_id_.size() / 32 + 1);
    reserved[result / 32] |= 1U << result % 32;
    return true;
  }

  bool Undefined(uint32_t id, size_t offset) {
    return Fail("truncated or damaged: %" + std::to_string(id) + " is never defined, but used" +
                At(offset));
  }

  bool ResolveForwardReferences() {
    for (const ForwardReference& reference : forward_.view()) {
      const Id node = Lookup(reference.id);
      const uint32_t offset = module_.source(reference.node).offset;
      if (!node) return Undefined(reference.id, offset);
      if (module_[reference.node].has(Node::kGlobal) && !module_[node].has(Node::kGlobal)) {
        return Unsupported("a global that refers into a function" + At(offset));
      }
      module_.set_operand(reference.node, reference.operand, node);
    }
    for (const uint32_t id : pinned_ids_) {
      if (!module_[Lookup(id)].has(Node::kGlobal)) return Unsupported("a decoration by a local id");
      module_.pinned.push_back(Lookup(id));
    }
    return true;
  }

  void Attach(uint32_t index, Id target) {
    ir::Annotation& annotation = module_.annotations[index];
    annotation.target = target;
    annotation.next = std::exchange(module_.sources[target.index].annotation, index);
    module_[target].flags |= Node::kAnnotated;
    const std::optional<ir::Decorated> decoration = ReadDecoration(module_, annotation);
    if (!decoration) return;
    AddAttribute(*decoration, module_[target].attributes);
    module_.has_volatile |= decoration->kind == Decoration::Volatile;
    module_.has_fast_math |= decoration->kind == Decoration::FPFastMathMode;
    module_.has_strict |=
        decoration->kind == Decoration::Invariant || decoration->kind == Decoration::NoContraction;
  }

  bool AttachAnnotations() {
    for (uint32_t i = 1; i < module_.annotations.size(); ++i) {
      const uint32_t offset = module_.annotations[i].offset;
      const Id target = Lookup(words_[offset + 1]);
      if (!target) return Undefined(words_[offset + 1], offset);
      Attach(i, target);
    }
    return std::all_of(group_uses_.begin(), group_uses_.end(),
                       [&](uint32_t offset) { return ApplyGroup(offset); });
  }

  // Gives each target its own copy of the group's decorations; the group itself is not written.
  bool ApplyGroup(uint32_t offset) {
    const Words words = module_.instruction(offset);
    const bool members = OpcodeOf(words[0]) == Op::OpGroupMemberDecorate;
    const Id group = Lookup(words[1]);
    if (!group) return Undefined(words[1], offset);
    for (size_t w = 2; w < words.size(); w += members ? 2 : 1) {
      const Id target = Lookup(words[w]);
      if (!target) return Undefined(words[w], offset);
      for (uint32_t i = module_.source(group).annotation; i != 0; i = module_.annotations[i].next) {
        ir::Annotation copy = module_.annotations[i];
        if (!ReadDecoration(module_, copy)) continue;
        if (module_.annotations.size() > 16 * words_.size()) return Unsupported("vast groups");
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
    if (!has(Op::OpMemoryModel)) return Fail("truncated: there is no OpMemoryModel");
    if (!has(Op::OpEntryPoint) && !module_.Has(Capability::Linkage)) {
      return Fail("truncated: there is no OpEntryPoint");
    }
    return true;
  }

  void FindRootFunctions() {
    const auto add = [&](Id id) {
      if (module_[id].op == Op::OpFunction) module_.root_functions.push_back(module_[id].aux);
    };
    for (const std::vector<Id>* section :
         {&module_.preamble, &module_.declarations, &module_.trailer}) {
      for (const Id id : *section) {
        for (const uint32_t operand : module_.operand_words(id)) add({operand});
      }
    }
    for (const Id id : module_.pinned) add(id);
    for (const ir::Function& function : module_.functions) {
      if (FindDecoration(module_, function.node, Decoration::LinkageAttributes)) add(function.node);
    }
  }

  void BuildBodies() {
    Structurer structurer(module_);
    size_t begin = 0;
    for (size_t i = 0; i < module_.functions.size() && reading_.status.ok(); ++i) {
      const Body& body = function_bodies_[i];
      const std::span<const Id> nodes = body_nodes_.view().subspan(begin, body.end - begin);
      const bool as_regions = bodies_ == Bodies::kRegions && !body.has_debug_info;
      if (!nodes.empty()) reading_.status = structurer.Run(nodes, as_regions, module_.functions[i]);
      begin = body.end;
    }
  }

  Words words_;
  Bodies bodies_;
  ir::Module& module_;
  Reading reading_;

  uint32_t offset_ = 0;
  size_t id_limit_ = 0;
  bool in_function_ = false;
  bool after_terminator_ = false;
  Id line_;
  std::vector<Id> nodes_by_id_;
  Arena<ForwardReference> forward_;
  std::vector<uint32_t> pinned_ids_;
  std::vector<uint32_t> group_uses_;
  std::vector<Id> debug_imports_;
  Arena<Id> body_nodes_;
  std::vector<Body> function_bodies_;

  // Scratch for one instruction.
  Arena<Id> ids_;
  std::vector<uint32_t> literals_;
  std::vector<uint8_t> is_id_;
};

}  // namespace

Reading Read(Words words, Bodies bodies, ir::Module& module) {
  return Reader(words, bodies, module).Run();
}

}  // namespace spvfold::binary
