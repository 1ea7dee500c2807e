#include "binary/emitter.h"

#include <algorithm>

namespace spvfold::binary {

using ir::Id;
using ir::Node;

uint32_t Emitter::FreshId() {
  const std::vector<uint32_t>& reserved = module_.reserved_ids;
  while (next_id_ / 32 < reserved.size() && (reserved[next_id_ / 32] >> next_id_ % 32 & 1) != 0) {
    ++next_id_;
  }
  bound_ = std::max(bound_, next_id_ + 1);
  return next_id_++;
}

uint32_t Emitter::Assign(Id id) {
  const Node& node = module_[id];
  const bool global = node.has(Node::kGlobal);
  const uint32_t result = global && node.origin == id ? module_.source(id).result : FreshId();
  bound_ = std::max(bound_, result + 1);
  if (global) {
    used_globals_.push_back(id);
  } else if (node.has(Node::kAnnotated) || node.attributes.bits != 0) {
    annotated_.push_back({id, result});
  }
  return ids_[id.index] = result;
}

void Emitter::Finish(Op op, size_t start) {
  const size_t size = words.size() - start;
  overflowed |= size > UINT16_MAX;
  words[start] = static_cast<uint32_t>(size << 16) | static_cast<uint32_t>(op);
}

void Emitter::Write(Op op, std::span<const uint32_t> operands) {
  const size_t start = words.size();
  words.push_back(0);
  for (const uint32_t word : operands) words.push_back(word);
  Finish(op, start);
}

void Emitter::Write(Id id) {
  const Node& node = module_[id];
  const grammar::OpInfo& info = grammar::Info(node.op);
  const size_t start = words.size();
  words.push_back(0);
  if (info.has_type) words.push_back(IdOf(node.type));
  if (info.has_result) words.push_back(IdOf(id));
  const bool extended = grammar::IsExtended(node.op);
  if (extended) {
    const bool opencl = grammar::IsOpenCl(node.op);
    words.push_back(IdOf(opencl ? module_.opencl_import : module_.glsl_import));
    words.push_back(static_cast<uint32_t>(node.op) - (opencl ? kFirstClOp : kFirstGlslOp));
  }

  const std::span<const uint32_t> ids = module_.operand_words(id);
  const std::span<const uint32_t> literals = module_.literals(id);
  if (node.has(Node::kInterleaved)) {
    // Each 32 operands have one word of mask.
    const size_t mask_size = (ids.size() + literals.size() + 32) / 33;
    const std::span<const uint32_t> mask = literals.last(mask_size);
    for (size_t i = 0, next_id = 0; i < ids.size() + literals.size() - mask_size; ++i) {
      const bool is_id = (mask[i / 32] >> i % 32 & 1) != 0;
      words.push_back(is_id ? IdOf({ids[next_id++]}) : literals[i - next_id]);
    }
  } else {
    for (const uint32_t operand : ids) words.push_back(IdOf({operand}));
    for (const uint32_t word : literals) words.push_back(word);
  }
  Finish(extended ? Op::OpExtInst : node.op, start);
}

void Emitter::ChangeLine(Id line) {
  if (line == line_ || (line && line_ && module_.SameContent(line, line_))) return;
  line_ = line;
  if (line) return Write(line);
  Write(Op::OpNoLine, {});
}

}  // namespace spvfold::binary
