#include "binary/emitter.h"

#include <algorithm>
#include <bit>

namespace spvfold::binary {

using ir::Id;
using ir::Node;

void Emitter::FindFreeIds() {
  const std::vector<uint32_t>& reserved = module_.reserved_ids;
  const auto limit = static_cast<uint32_t>(reserved.size() * 32);
  const auto rest_of_word = [&](uint32_t id) { return reserved[id / 32] >> id % 32; };
  while (next_id_ < limit && (rest_of_word(next_id_) & 1) != 0) ++next_id_;
  const int free = next_id_ < limit ? std::countr_zero(rest_of_word(next_id_)) : 32;
  free_end_ = next_id_ + std::min<uint32_t>(free, 32 - next_id_ % 32);
}

uint32_t Emitter::Assign(Id id) {
  const Node& node = module_[id];
  const bool global = node.has(Node::kGlobal);
  const bool kept = global && node.origin == id;
  const uint32_t result = kept ? module_.source(id).result : FreshId();
  if (kept) bound_ = std::max(bound_, result + 1);
  if (global) {
    used_globals_.push_back(id);
  } else if (node.has(Node::kAnnotated) || node.attributes.bits != 0) {
    annotated_.push_back({id, result});
  }
  return ids_[id.index] = result;
}

// Gives the place of the words after the first.
uint32_t* Emitter::Begin(Op op, size_t size) {
  overflowed |= size > UINT16_MAX;
  uint32_t* const first = words.Extend(size);
  *first = static_cast<uint32_t>(size << 16) | static_cast<uint32_t>(op);
  return first + 1;
}

void Emitter::Write(Op op, std::span<const uint32_t> operands) {
  uint32_t* next = Begin(op, 1 + operands.size());
  for (const uint32_t word : operands) *next++ = word;
}

void Emitter::Write(Id id) {
  const Node& node = module_[id];
  const grammar::OpInfo& info = grammar::Info(node.op);
  const std::span<const uint32_t> ids = module_.operand_words(id);
  const std::span<const uint32_t> literals = module_.literals(id);
  // Each 32 operands have one word of mask.
  const size_t mask_size =
      node.has(Node::kInterleaved) ? (ids.size() + literals.size() + 32) / 33 : 0;
  const size_t count = ids.size() + literals.size() - mask_size;
  const bool extended = grammar::IsExtended(node.op);
  const size_t head = 1 + size_t{info.has_type} + size_t{info.has_result} + (extended ? 2 : 0);

  uint32_t* next = Begin(extended ? Op::OpExtInst : node.op, head + count);
  if (info.has_type) *next++ = IdOf(node.type);
  if (info.has_result) *next++ = IdOf(id);
  if (extended) {
    const bool opencl = grammar::IsOpenCl(node.op);
    *next++ = IdOf(opencl ? module_.opencl_import : module_.glsl_import);
    *next++ = static_cast<uint32_t>(node.op) - (opencl ? kFirstClOp : kFirstGlslOp);
  }
  if (mask_size == 0) {
    for (const uint32_t operand : ids) *next++ = IdOf({operand});
    for (const uint32_t word : literals) *next++ = word;
    return;
  }
  const std::span<const uint32_t> mask = literals.last(mask_size);
  for (size_t i = 0, next_id = 0; i < count; ++i) {
    const bool is_id = (mask[i / 32] >> i % 32 & 1) != 0;
    *next++ = is_id ? IdOf({ids[next_id++]}) : literals[i - next_id];
  }
}

void Emitter::ChangeLine(Id line) {
  if (line == line_ || (line && line_ && module_.SameContent(line, line_))) return;
  line_ = line;
  if (line) return Write(line);
  Write(Op::OpNoLine, {});
}

}  // namespace spvfold::binary
