#include "algebra/graph.h"

#include <algorithm>
#include <array>
#include <utility>

#include "algebra/roles.h"
#include "ir/types.h"

namespace spvfold::algebra {

using ir::Id;

bool Graph::Open(const ir::Function& function) {
  has_arithmetic_ = has_matrix_product_ = false;
  numbers_.reserve(2 * size_t{module_.size()});
  numbers_.resize(module_.size());
  regions_.clear();
  carried_phis_.clear();
  last_ = {};
  position_ = 0;
  structured_ = function.structured;
  changed_ = false;
  Scan(function.body, 0);
  return has_arithmetic_;
}

void Graph::Scan(ir::RegionId region, uint32_t loop) {
  regions_.push_back(region);
  uint32_t block = ++blocks_;
  ScanPhis(module_[region].entry, true, block, loop);
  for (const Id id : module_.ids(module_[region].nodes)) {
    const Op op = module_[id].op;
    if (op == Op::OpLabel) loop = block = ++blocks_;
    Link(id, block, loop);
    if (!ir::IsConstruct(op)) continue;
    const ir::Construct construct = module_.construct(id);
    const uint32_t inner = op == Op::Loop ? ++blocks_ : loop;
    for (uint32_t i = 0; i < construct.region_count; ++i) Scan(construct.region(i), inner);
    ScanPhis(construct.merge, false, block, loop);
  }
}

void Graph::ScanPhis(ir::LabelId label, bool carried, uint32_t block, uint32_t loop) {
  for (const Id phi : module_.ids(module_[label].phis)) {
    Link(phi, block, loop);
    if (!carried || (*this)[phi].role == Role::kOpaque) continue;
    (*this)[phi].carried = true;
    carried_phis_.push_back(phi);
  }
}

inline Vertex& Graph::Enter(Id id) {
  uint32_t& number = numbers_[id.index];
  if (number == 0) {
    number = static_cast<uint32_t>(vertices_.size());
    vertices_.push_back({});
  }
  return vertices_[number];
}

void Graph::Use(Id id) {
  numbers_.resize(module_.size());
  ++Enter(id).uses;
}

inline void Graph::Link(Id id, uint32_t block, uint32_t loop) {
  const Op op = module_[id].op;
  const bool candidate = MayHaveRole(module_, id) && (structured_ || op != Op::OpPhi);
  const Role role = candidate ? RoleOf(value(id)) : Role::kOpaque;
  const bool opaque = role == Role::kOpaque;
  for (const uint32_t word : module_.operand_words(id)) {
    Vertex& operand = Enter({word});
    ++operand.uses;
    operand.exposed |= opaque;
    operand.demanded |= opaque ? kEveryLane : 0;
  }
  Vertex& vertex = Enter(id);
  vertex.role = role;
  vertex.position = ++position_;
  vertex.block = block;
  vertex.loop = loop;
  has_arithmetic_ |= op >= Op::GlslRound && op <= Op::GlslNClamp;
  if (opaque) return;
  vertex.previous = std::exchange(last_, id);
  has_arithmetic_ |= vertex.role == Role::kArithmetic;
  has_matrix_product_ |= op >= Op::OpVectorTimesMatrix && op <= Op::OpMatrixTimesVector;
}

OperandLane Graph::Source(Id move, int lane) const {
  const ir::Value inst = value(move);
  const auto among_operands = [&](uint32_t index) -> OperandLane {
    for (uint32_t i = 0; i < inst.size(); ++i) {
      const uint32_t lanes = shape(inst[i]).rows;
      if (index < lanes) return {inst[i], static_cast<int>(index)};
      index -= lanes;
    }
    return {};
  };
  const auto path_start = [&](Id whole) {
    const eval::Shape outer = shape(whole);
    return static_cast<int>(inst.literal(0) * (outer.columns > 1 ? outer.rows : 1) +
                            inst.literal(1));
  };
  switch (inst.op()) {
    case Op::OpCompositeConstruct:
      return among_operands(lane);
    case Op::OpVectorShuffle:
      return among_operands(inst.literal(lane));
    case Op::OpCompositeConstructReplicateEXT:
      return {inst[0], 0};
    case Op::OpCompositeExtract:
      return {inst[0], path_start(inst[0]) + lane};
    case Op::OpCompositeInsert: {
      const int within = lane - path_start(move);
      const bool inserted = within >= 0 && within < shape(inst[0]).rows;
      return inserted ? OperandLane{inst[0], within} : OperandLane{inst[1], lane};
    }
    case Op::OpTranspose: {
      const eval::Shape result = shape(move);
      return {inst[0], lane % result.rows * result.columns + lane / result.rows};
    }
    default:
      return {inst[0], lane};
  }
}

Id Graph::Insert(Id anchor, Op op, Id type, std::span<const Id> ids,
                 std::span<const uint32_t> literals) {
  const Id id = builder_.Draft(op, type, ids, literals);
  numbers_.resize(module_.size());
  Enter(id);
  for (const Id operand : ids) Use(operand);
  Vertex& next = (*this)[anchor];
  (*this)[id] = {.previous = next.previous,
                 .position = next.position,
                 .block = next.block,
                 .loop = next.loop,
                 .inserted = true};
  next.previous = id;
  (*this)[id].role = RoleOf(value(id));
  module_[id].flags |= ir::Node::kChanged;
  changed_ = true;
  return id;
}

Id Graph::InsertSwizzle(Id anchor, Id source, std::span<const uint32_t> lanes) {
  const Id scalar = ScalarType(module_, module_[source].type);
  const Id type = VectorType(module_, scalar, static_cast<uint32_t>(lanes.size()));
  std::array<Id, kMaxRows> copies;
  copies.fill(source);
  const std::span<const Id> ids = copies;
  if (shape(source).rows > 1) {
    return lanes.size() == 1 ? Insert(anchor, Op::OpCompositeExtract, type, ids.first(1), lanes)
                             : Insert(anchor, Op::OpVectorShuffle, type, ids.first(2), lanes);
  }
  if (lanes.size() == 1) return source;
  return Insert(anchor, Op::OpCompositeConstruct, type, ids.first(lanes.size()));
}

void Graph::Replace(Id id, Id value) {
  Use(value);
  for (const uint32_t operand : module_.operand_words(id)) Release({operand});
  module_.Forward(id, value);
  (*this)[id].role = RoleOf(this->value(id));
  (*this)[id].settled = true;
  changed_ = true;
}

void Graph::SetOperand(Id id, uint32_t i, Id value) {
  Use(value);
  Release(module_.operand(id, i));
  module_.set_operand(id, i, value);
  module_[id].flags |= ir::Node::kChanged;
  changed_ = true;
}

void Graph::Release(Id id) {
  scratch_.assign(1, id);
  while (!scratch_.empty()) {
    const Id next = scratch_.back();
    scratch_.pop_back();
    Vertex& vertex = (*this)[next];
    if (vertex.uses == 0 || --vertex.uses != 0 || vertex.role == Role::kOpaque) continue;
    for (const uint32_t operand : module_.operand_words(next)) scratch_.push_back({operand});
  }
}

void Graph::Close() {
  if (!changed_) return;
  for (const ir::RegionId region : regions_) Splice(region);
}

void Graph::Splice(ir::RegionId region) {
  scratch_.clear();
  const ir::Range nodes = module_[region].nodes;
  for (uint32_t i = nodes.size; i-- > 0;) {
    scratch_.push_back(module_.at(nodes, i));
    for (Id id = (*this)[scratch_.back()].previous; (*this)[id].inserted;
         id = (*this)[id].previous) {
      scratch_.push_back(id);
    }
  }
  if (scratch_.size() == nodes.size) return;
  std::reverse(scratch_.begin(), scratch_.end());
  module_[region].nodes = module_.AddRange(scratch_);
}

}  // namespace spvfold::algebra
