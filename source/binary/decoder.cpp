#include "binary/decoder.h"

#include <algorithm>
#include <array>

#include "binary/framing.h"
#include "grammar/first_word.h"

namespace spvfold::binary {

using grammar::OpInfo;
using grammar::Word;
using ir::Id;
using ir::Node;

namespace {

// Nearly every instruction of a shader has an opcode below this.
constexpr uint32_t kCommonOps = 384;

}  // namespace

// At these sizes an instruction is plain: after its head come ids, and then only literals.
struct Decoder::Layout {
  uint16_t min_size = 1;
  uint16_t max_size = 0;
  uint16_t max_ids = 0;
  uint8_t head = 0;
  bool has_type = false;
  uint8_t result = 0;  // The word that holds it, or 0.

  bool Fits(size_t size) const { return size >= min_size && size <= max_size; }
};

Decoder::Layout Decoder::LayoutOf(Op op) {
  const OpInfo& info = grammar::Info(op);
  uint32_t max_operands = info.max_operands;
  uint16_t max_ids = info.leading_ids == OpInfo::kAllIds ? UINT16_MAX : info.leading_ids;
  if (op == Op::OpLoad || op == Op::OpStore || op == Op::OpVariable || op == Op::OpLoopMerge) {
    // Their optional operands are what mixes ids and literals.
    max_operands = info.min_operands;
    max_ids = info.min_operands - (op == Op::OpLoad || op == Op::OpStore ? 0 : 1);
  } else if (!info.known() || info.leading_ids == OpInfo::kMixed) {
    return {};
  }
  const uint8_t head = 1 + info.has_type + info.has_result + (grammar::IsExtended(op) ? 2 : 0);
  return {.min_size = static_cast<uint16_t>(head + info.min_operands),
          .max_size = static_cast<uint16_t>(std::min<uint32_t>(head + max_operands, UINT16_MAX)),
          .max_ids = max_ids,
          .head = head,
          .has_type = info.has_type,
          .result = static_cast<uint8_t>(info.has_result ? 1 + info.has_type : 0)};
}

// By opcode, and one more for all the others. Nothing fits those that the reader must see.
const Decoder::Layout* Decoder::CommonLayouts() {
  static const auto layouts = [] {
    std::array<Layout, kCommonOps + 1> table;
    for (uint32_t op = 0; op < kCommonOps; ++op) table[op] = LayoutOf(grammar::CoreOp(op));
    for (const Op op :
         {Op::OpNop, Op::OpLine, Op::OpNoLine, Op::OpExtInst, Op::OpFunction,
          Op::OpFunctionParameter, Op::OpFunctionEnd, Op::OpBitFieldInsert, Op::OpBitFieldSExtract,
          Op::OpBitFieldUExtract, Op::OpBitReverse, Op::OpBitCount, Op::OpBitcast}) {
      table[static_cast<uint32_t>(op)] = {};
    }
    return table;
  }();
  return layouts.data();
}

// The header's bound is only a claim: memory follows the ids that really occur.
Decoder::Decoder(ir::Module& module, Reading& reading)
    : module_(module),
      reading_(reading),
      id_limit_(std::min<size_t>(module.words[3],
                                 std::max<size_t>(grammar::kMaxIdBound, module.words.size()))),
      nodes_by_id_(std::min(id_limit_, module.words.size())) {
  forward_.reserve(module.words.size() / 16);
}

bool Decoder::Fail(const std::string& message) {
  reading_.status = Status::Error(message);
  return false;
}

bool Decoder::Unsupported(const std::string& what) {
  reading_.unsupported = what;
  return false;
}

bool Decoder::Malformed(Op op) {
  return Fail(std::string("malformed ") + grammar::Info(op).name + At(offset));
}

bool Decoder::Undefined(uint32_t id, size_t user_offset) {
  return Fail("truncated or damaged: %" + std::to_string(id) + " is never defined, but used" +
              At(user_offset));
}

bool Decoder::BadId(uint32_t id, const char* fault) {
  return Fail("%" + std::to_string(id) + " " + fault + At(offset));
}

// An operand of a node. None until the end, if it is defined later.
inline Id Decoder::Resolve(uint32_t id, Id user, uint32_t operand) {
  const Id node = Lookup(id);
  if (!node) forward_.push_back({user, operand, id});
  return node;
}

inline bool Decoder::IsType(Id node) const {
  return module_[node].has(Node::kGlobal) && !module_[node].type;
}

// Gives none, and changes nothing, unless the type and the result id are in order.
[[gnu::always_inline]] inline Id Decoder::DecodePlain(Op op, const Layout& layout,
                                                      const uint32_t* words, uint32_t size) {
  const Id type = layout.has_type ? Lookup(words[1]) : Id{};
  if (layout.has_type && !IsType(type)) return {};
  const uint32_t result = layout.result != 0 ? words[layout.result] : 0;
  if (layout.result != 0 &&
      (result == 0 || result >= nodes_by_id_.size() || nodes_by_id_[result])) {
    return {};
  }
  const uint32_t count = size - layout.head;
  const Id id{module_.size()};
  module_.sources.push_back({.result = result, .offset = offset, .line = line});
  module_.AddFromInput(op, type, offset + layout.head, count,
                       std::min<uint32_t>(count, layout.max_ids),
                       [&](uint32_t operand, uint32_t i) { return Resolve(operand, id, i); });
  if (layout.result != 0) nodes_by_id_[result] = id;
  return id;
}

void Decoder::DecodeRun(Arena<Id>& nodes) {
  const Words words = module_.words;
  while (offset < words.size()) {
    const uint32_t size = grammar::WordCount(words[offset]);
    const uint32_t code = words[offset] & grammar::kOpCodeMask;
    const Layout& layout = layouts_[std::min(code, kCommonOps)];
    const auto op = static_cast<Op>(code);
    if (!layout.Fits(size) || size > words.size() - offset || (line && op == Op::OpLabel)) return;
    const Id id = DecodePlain(op, layout, &words[offset], size);
    if (!id) return;
    nodes.push_back(id);
    offset += size;
  }
}

Id Decoder::Decode(Op op, Words words) {
  Op resolved = op;
  if (op == Op::OpExtInst && words.size() > 3) {
    Words operands = words.subspan(3);
    if (!ResolveExtended(resolved, operands)) return {};
  }
  const Layout layout = resolved != op ? LayoutOf(resolved)
                                       : layouts_[std::min(static_cast<uint32_t>(op), kCommonOps)];
  const auto size = static_cast<uint32_t>(words.size());
  const Id id = layout.Fits(size) ? DecodePlain(resolved, layout, words.data(), size) : Id{};
  if (!id) return DecodeAny(op, words, /*with_literals=*/true);
  if (in_function) return id;
  module_[id].flags = Node::kGlobal;
  ReserveId(module_.source(id).result);
  return id;
}

// GLSL.std.450 and OpenCL.std instructions become opcodes of their own.
bool Decoder::ResolveExtended(Op& op, Words& operands) {
  if (op != Op::OpExtInst || operands.size() < 2) return true;
  if (module_[Lookup(operands[0])].op != Op::OpExtInstImport) return Malformed(op);
  const uint32_t set = sets.Get(Lookup(operands[0]));
  if (set != kFirstGlslOp && set != kFirstClOp) return true;
  const Op extended = grammar::ExtendedOp(set, operands[1]);
  if (!grammar::Info(extended).known()) return true;
  op = extended;
  operands = operands.subspan(2);
  return true;
}

Id Decoder::DecodeAny(Op op, Words words, bool with_literals) {
  const size_t head = 1 + size_t{grammar::Info(op).has_type} + size_t{grammar::Info(op).has_result};
  if (words.size() < head) return Malformed(op), Id{};
  Words operands = words.subspan(head);
  if (!ResolveExtended(op, operands)) return {};
  if (operands.size() < grammar::Info(op).min_operands) return Malformed(op), Id{};
  newer_ = false;
  if (!(op == Op::OpSwitch    ? ClassifySwitch(operands)
        : op == Op::OpExtInst ? ClassifyExtended(operands)
                              : Classify(op, operands))) {
    return {};
  }
  const bool interleaved = SplitMixed(operands) && with_literals;
  if (!with_literals) literals_.clear();
  if (literals_.size() > UINT16_MAX) return Unsupported("too long an instruction"), Id{};
  const Id id = module_.Add(op, {}, ids_.view(), literals_);
  if (newer_) {
    module_[id].attributes.bits = ir::Attributes::kPinned | ir::Attributes::kSealed;
    module_.has_sealed = true;
  }
  return Finish(id, words, interleaved ? Node::kInterleaved : 0);
}

bool Decoder::Classify(Op op, Words operands) {
  const grammar::Match match = grammar::ClassifyOperands(op, operands, kinds_);
  newer_ = match == grammar::Match::kNewer;
  return match != grammar::Match::kMalformed || Malformed(op);
}

bool Decoder::ClassifyExtended(Words operands) {
  const uint32_t set = sets.Get(Lookup(operands[0]));
  if (set == kSetOfIds) return Classify(Op::OpExtInst, operands);
  const Op op =
      set == kUnknownSet ? static_cast<Op>(kOpCount) : grammar::ExtendedOp(set, operands[1]);
  newer_ = !grammar::Info(op).known();
  if (newer_) kinds_.assign(operands.size() - 2, Word::kUnknown);
  if (!newer_ && !Classify(op, operands.subspan(2))) return false;
  kinds_.insert(kinds_.begin(), {Word::kId, Word::kLiteral});
  return true;
}

// A case's literal is as wide as the selector.
bool Decoder::ClassifySwitch(Words operands) {
  if (operands.size() < 2) return Malformed(Op::OpSwitch);
  const Id type = module_[Lookup(operands[0])].type;
  const size_t step = module_.literal(type, 0) > 32 ? 3 : 2;
  if (module_[type].op != Op::OpTypeInt || (operands.size() - 2) % step != 0) {
    return Malformed(Op::OpSwitch);
  }
  kinds_.assign(operands.size(), Word::kLiteral);
  kinds_[0] = Word::kId;
  for (size_t i = 1; i < operands.size(); i += step) kinds_[i] = Word::kId;
  return true;
}

bool Decoder::NoteIds(Op op, Words operands) {
  if (!Classify(op, operands)) return false;
  for (size_t i = 1; i < operands.size(); ++i) {
    if (kinds_[i] != Word::kLiteral) named.push_back(operands[i]);
  }
  return true;
}

// Sorts operands of no fixed pattern into `ids_` and `literals_`. Says whether the two interleave.
bool Decoder::SplitMixed(Words operands) {
  ids_.clear();
  literals_.clear();
  bool interleaved = false;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (kinds_[i] != Word::kId) {
      if (kinds_[i] == Word::kUnknown) named.push_back(operands[i]);
      literals_.push_back(operands[i]);
      continue;
    }
    interleaved |= !literals_.empty();
    ids_.push_back(Resolve(operands[i], {module_.size()}, static_cast<uint32_t>(ids_.size())));
  }
  if (!interleaved) return false;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (i % 32 == 0) literals_.push_back(0);
    literals_.back() |= uint32_t{kinds_[i] == Word::kId} << i % 32;
  }
  return true;
}

// Gives a new node its type, its id and its source.
Id Decoder::Finish(Id id, Words words, uint16_t flags) {
  Node& node = module_[id];
  const OpInfo& info = grammar::Info(node.op);
  node.flags = flags | (in_function ? 0 : Node::kGlobal);
  node.origin = id;
  if (info.has_type) {
    node.type = Lookup(words[1]);
    if (!IsType(node.type)) return BadId(words[1], "is not a type"), Id{};
  }
  const uint32_t result = info.has_result ? words[info.has_type ? 2 : 1] : 0;
  module_.sources.push_back({.result = result, .offset = offset, .line = line});
  return !info.has_result || Define(result, id) ? id : Id{};
}

bool Decoder::Define(uint32_t result, Id node) {
  if (result == 0 || result >= id_limit_) return BadId(result, "is past the id bound or its limit");
  if (result >= nodes_by_id_.size()) {
    nodes_by_id_.resize(std::min<size_t>(id_limit_, size_t{result} * 2));
  }
  if (nodes_by_id_[result]) return BadId(result, "is defined again");
  nodes_by_id_[result] = node;
  if (!in_function) ReserveId(result);
  return true;
}

void Decoder::ReserveId(uint32_t result) {
  std::vector<uint32_t>& reserved = module_.reserved_ids;
  if (result / 32 >= reserved.size()) reserved.resize(nodes_by_id_.size() / 32 + 1);
  reserved[result / 32] |= 1U << result % 32;
}

bool Decoder::ResolveForwardReferences() {
  for (const ForwardReference& reference : forward_.view()) {
    const Id node = Lookup(reference.id);
    if (!node) return Undefined(reference.id, module_.source(reference.node).offset);
    if (module_[reference.node].has(Node::kGlobal) && !module_[node].has(Node::kGlobal)) {
      return Unsupported("a global that refers into a function" +
                         At(module_.source(reference.node).offset));
    }
    module_.set_operand(reference.node, reference.operand, node);
  }
  return true;
}

}  // namespace spvfold::binary
