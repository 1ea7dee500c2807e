#include "algebra/graph.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "algebra/roles.h"
#include "grammar/families.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::algebra {

using ir::Id;

class Graph::Scanner : public ir::Visitor<Scanner> {
 public:
  explicit Scanner(Graph& graph) : Visitor(graph.module_), graph_(graph) {}

  void VisitRegion(ir::RegionId region) {
    const uint32_t outer = std::exchange(block_, ++graph_.blocks_);
    entry_phis_ = module_[module_[region].entry].phis.size;
    Visitor::VisitRegion(region);
    block_ = outer;
  }
  void VisitPhi(Id phi) {
    VisitNode(phi);
    if (entry_phis_ == 0) return;
    --entry_phis_;
    graph_[phi].carried = graph_[phi].role != Role::kOpaque;
    if (graph_[phi].carried) graph_.carried_phis_.push_back(phi);
  }
  void VisitNode(Id id) {
    if (module_[id].op == Op::OpLabel) loop_ = block_ = ++graph_.blocks_;
    graph_.Link(id, block_, loop_);
  }
  void VisitConstruct(Id id) {
    VisitNode(id);
    const uint32_t outer =
        std::exchange(loop_, module_[id].op == Op::Loop ? ++graph_.blocks_ : loop_);
    VisitRegionsOf(id);
    loop_ = outer;
  }

 private:
  Graph& graph_;
  uint32_t block_ = 0;
  uint32_t loop_ = 0;
  uint32_t entry_phis_ = 0;  // Still to come.
};

bool Graph::Open(const ir::Function& function) {
  builder_.BeginFunction(function.controls);
  if (frees_uniforms_) uniformity_.Analyze(function);
  has_arithmetic_ = has_matrix_product_ = multiplies_matrices_ = false;
  carried_phis_.clear();
  integer_sums_.clear();
  last_ = {};
  position_ = 0;
  structured_ = function.structured;
  changed_ = false;
  Scanner(*this).VisitRegion(function.body);
  return has_arithmetic_ || !integer_sums_.empty();
}

inline Vertex& Graph::Enter(Id id) {
  uint32_t& number = numbers_[id];
  if (number == 0) {
    number = static_cast<uint32_t>(vertices_.size());
    vertices_.push_back({});
  }
  return vertices_[number];
}

void Graph::Use(Id id) { ++Enter(id).uses; }

// The value, and the arithmetic whose lanes it has.
void Graph::Hold(Id id, int depth) {
  constexpr int kMaxDepth = 3;
  Vertex& vertex = (*this)[id];
  vertex.held = true;
  const Op op = module_[id].op;
  if (depth == kMaxDepth ||
      (vertex.role != Role::kMove && op != Op::OpFNegate && op != Op::GlslFAbs))
    return;
  for (const uint32_t operand : module_.operand_words(id)) Hold({operand}, depth + 1);
}

void Graph::NoteUniform(Id id) {
  const ir::Value inst = value(id);
  if (!uniformity_.IsUniform(id)) return;
  bool unbounded = (inst.is(Op::OpFDiv) && !inst[1].constant()) || inst.is(Op::GlslLog) ||
                   inst.is(Op::GlslLog2) || inst.is(Op::GlslInverseSqrt);
  if (ir::HasTrait(inst.op(), ir::kMove) || IsArithmetic(inst.op())) {
    for (const uint32_t operand : module_.operand_words(id))
      unbounded |= (*this)[{operand}].unbounded;
  }
  (*this)[id].unbounded = unbounded;
}

// The position's copy of a value stands right after it. Where that copy has kept its form, the
// value keeps its own too, so that tidying can merge them once their operands have been.
void Graph::KeepTwin(Id copy) {
  const ir::Node& twin = module_[last_];
  if (part_ != Part::kRest || frees_uniforms_ || !last_ || twin.origin != module_[copy].origin ||
      twin.op != module_[copy].op || (*this)[last_].role != Role::kArithmetic)
    return;
  Use(last_);
  (*this)[last_].exposed = true;
  (*this)[last_].demanded = kEveryLane;
}

inline void Graph::Link(Id id, uint32_t block, uint32_t loop) {
  const Op op = module_[id].op;
  const ir::Attributes attributes = module_[id].attributes;
  const bool own = part_ == Part::kRest
                       ? (attributes.feeds & ir::Feeds::kPosition) == 0
                       : part_ == Part::kAll || attributes.has(ir::Attributes::kApart);
  const bool candidate = own && MayHaveRole(module_, id) && (structured_ || op != Op::OpPhi);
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
  if (frees_uniforms_) NoteUniform(id);
  if (!own) return KeepTwin(id);
  if (grammar::kTests.Has(op)) {
    for (const uint32_t operand : module_.operand_words(id)) Hold({operand});
  }
  has_arithmetic_ |= grammar::kGlslArithmetic.Has(op);
  if ((op == Op::OpIAdd || op == Op::OpISub || op == Op::OpSNegate) &&
      module_[module_.operand(id, 0)].op == Op::OpIMul)
    integer_sums_.push_back(id);
  if (opaque) return;
  vertex.previous = std::exchange(last_, id);
  has_arithmetic_ |= vertex.role == Role::kArithmetic;
  multiplies_matrices_ |= op == Op::OpMatrixTimesMatrix;
  has_matrix_product_ |= grammar::kMatrixVectorProducts.Has(op);
}

Id Graph::Insert(Id anchor, Op op, Id type, std::span<const Id> ids,
                 std::span<const uint32_t> literals) {
  // Only the list leads a pass to the new node, and so to the lanes that it reads.
  assert((*this)[anchor].role != Role::kOpaque || (*this)[anchor].inserted);
  const Id id = builder_.InsertBefore(anchor, builder_.Draft(op, type, ids, literals));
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
  if (frees_uniforms_) {
    uniformity_.Update(id);
    NoteUniform(id);
  }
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
  builder_.Replace(id, value);
  (*this)[id].role = RoleOf(this->value(id));
  (*this)[id].settled = true;
  changed_ = true;
}

void Graph::SetOperand(Id id, uint32_t i, Id value) {
  Use(value);
  Release(module_.operand(id, i));
  builder_.SetOperand(id, i, value);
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

}  // namespace spvfold::algebra
