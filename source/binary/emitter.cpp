#include "binary/emitter.h"

#include <algorithm>
#include <bit>

#include "grammar/first_word.h"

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
  const bool kept = global ? node.origin == id : node.attributes.has(ir::Attributes::kKeepsId);
  const uint32_t result = kept ? module_.source(id).result : FreshId();
  if (kept) bound_ = std::max(bound_, result + 1);
  if (global) used_globals_.push_back(id);
  if (global ? !kept && node.has(Node::kAnnotated)
             : node.has(Node::kAnnotated) || node.attributes.bits != 0)
    annotated_.push_back({id, result});
  return ids_[id.index] = result;
}

// Gives the place of the words after the first.
uint32_t* Emitter::Begin(Op op, size_t size) {
  overflowed |= size > UINT16_MAX;
  uint32_t* const first = words.Extend(size);
  *first = grammar::FirstWord(op, size);
  return first + 1;
}

void Emitter::Write(Op op, std::span<const uint32_t> operands) {
  uint32_t* next = Begin(op, 1 + operands.size());
  for (const uint32_t word : operands) *next++ = word;
}

// Cross-compilers would print a swizzle of a constant, which some languages' compilers refuse. So
// the constant lanes are named one by one. Says whether the shuffle has any.
bool Emitter::WriteAsConstruct(Id shuffle) {
  const Id sources[2] = {module_.operand(shuffle, 0), module_.operand(shuffle, 1)};
  const ir::Type& type = module_.type_of(shuffle);
  const uint32_t split = module_.type_of(sources[0]).count;
  const std::span<const uint32_t> lanes = module_.literals(shuffle);
  const auto source = [&](uint32_t lane) { return sources[lane < split ? 0 : 1]; };
  const auto index = [&](uint32_t lane) { return lane < split ? lane : lane - split; };
  const auto exists = [&](uint32_t lane) {
    return index(lane) < module_.type_of(source(lane)).count;
  };
  const auto constant = [&](uint32_t lane) { return module_[source(lane)].has(Node::kConstant); };
  const auto count = std::ranges::count_if(lanes, constant);
  if (count == 0 || split == 0 || !type.numeric || !std::ranges::all_of(lanes, exists))
    return false;

  const Id other = sources[module_[sources[0]].has(Node::kConstant) ? 1 : 0];
  const uint32_t width = module_.type_of(other).count;
  std::vector<uint32_t> operands = {IdOf(module_[shuffle].type), IdOf(shuffle)};
  const auto part = [&](size_t i) {
    return IdOf(module_.operand(source(lanes[i]), index(lanes[i])));
  };
  const auto in_place = [&](size_t i, size_t from) {
    return i < lanes.size() && !constant(lanes[i]) && index(lanes[i]) == i - from;
  };
  const auto run = [&](size_t from) {
    size_t end = from;
    while (in_place(end, from)) ++end;
    return end - from;
  };
  if (count == 1 && width == lanes.size()) {
    const size_t place = std::ranges::find_if(lanes, constant) - lanes.begin();
    size_t kept = 0;
    for (size_t i = 0; i < width; ++i) kept += in_place(i, 0) ? 1 : 0;
    if (kept + 1 == width) {
      Write(Op::OpCompositeInsert,
            {operands[0], operands[1], part(place), IdOf(other), static_cast<uint32_t>(place)});
      return true;
    }
  }
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (constant(lanes[i])) {
      operands.push_back(part(i));
    } else if (run(i) == width) {
      operands.push_back(IdOf(other));
      i += width - 1;
    } else {
      operands.push_back(FreshId());
      Write(Op::OpCompositeExtract,
            {IdOf(type.element), operands.back(), IdOf(other), index(lanes[i])});
    }
  }
  Write(Op::OpCompositeConstruct, operands);
  return true;
}

void Emitter::Write(Id id) {
  const Node& node = module_[id];
  if (node.op == Op::OpVectorShuffle && WriteAsConstruct(id)) return;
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
