// One function's nodes in program order, with use counts that stay right while it is rewritten.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "algebra/algebra.h"
#include "analysis/cost.h"
#include "analysis/lanes.h"
#include "analysis/uniformity.h"
#include "ir/module.h"
#include "rules/builder.h"

namespace spvfold::algebra {

using analysis::Cost;
using analysis::OperandLane;

// Lanes are numbered column by column.
using LaneMask = uint16_t;
inline constexpr LaneMask kEveryLane = 0xffff;
inline constexpr int kMaxRows = 4;

constexpr LaneMask AllLanes(eval::Shape shape) {
  return static_cast<LaneMask>((1U << shape.lanes()) - 1);
}

// Any role but kOpaque promises that the node's operands have the types that its opcode asks for.
enum class Role : uint8_t {
  kOpaque,
  kMove,        // Each lane is a lane of an operand.
  kPhi,         // Of a structured function.
  kLanewise,    // Each lane depends on the same lane of the vector operands, and on the scalars.
  kArithmetic,  // Each lane is a sum of products of the operands' lanes.
  kWhole,       // Each lane depends on every lane of the operands, as in a normalization.
};

struct Vertex {
  ir::Id previous;        // The input's opaque nodes are left out of this list.
  uint32_t position = 0;  // Grows in program order; an inserted node shares its successor's.
  uint32_t block = 0;     // Its region, or its block in a body of blocks.
  uint32_t loop = 0;      // Nodes that differ in this may run a different number of times.
  uint32_t uses = 0;
  uint32_t first_lane = 0;  // Into the table of Shapes; 0 if each lane is only itself.
  uint32_t visit = 0;       // The traversal that last came by, which owns `slot`.
  uint32_t slot = 0;
  LaneMask demanded = 0;
  Role role = Role::kOpaque;
  bool exposed = false;  // An opaque node uses it, so every lane is demanded.
  bool inserted : 1 = false;
  bool carried : 1 = false;    // A phi that some value reaches from further down.
  bool algebraic : 1 = false;  // A float move, or arithmetic that permits every identity.
  bool factor : 1 = false;     // Some product multiplies it by another run-time value.
  bool product : 1 = false;    // It multiplies run-time values.
  bool scales : 1 = false;     // It multiplies a run-time value by a constant.
  bool sparse : 1 = false;     // Constant lanes make some of its arithmetic needless.
  bool settled : 1 = false;    // There is no better form to look for.
  bool step : 1 = false;       // Algebraic only so far as to merge a constant with its neighbour's.

  // For the gate.
  bool plain : 1 = false;      // Some term of it is no product.
  bool sealed : 1 = false;     // A difference or an epsilon: no term moves into it or out of it.
  bool held : 1 = false;       // It is compared or subtracted, so no user looks into it.
  bool unbounded : 1 = false;  // A uniform value that may be infinite, as 1 / u is.
};

class Graph {
 public:
  // What is outside the part is opaque.
  Graph(rules::Builder& builder, Part part, bool frees_uniforms)
      : builder_(builder),
        module_(builder.module()),
        frees_uniforms_(frees_uniforms),
        numbers_(module_.size()),
        part_(part) {
    vertices_.reserve(module_.size() / 2);
    vertices_.push_back({});
    for (const ir::Type& type : module_.types) {
      if (type.kind == ir::Type::Kind::kMatrix)
        declared_[type.shape.columns] |= 1U << type.shape.rows;
    }
  }

  // GLSL ES 1.00 has only square matrices, so no other is brought in that the input lacks.
  bool MayUseMatrix(size_t rows, size_t columns) const {
    return rows == columns || (declared_[columns] >> rows & 1) != 0;
  }

  // False if the function has no arithmetic that could gain.
  bool Open(const ir::Function& function);

  rules::Builder& builder() const { return builder_; }
  ir::Module& module() const { return module_; }
  ir::Value value(ir::Id id) const { return {module_, id}; }
  eval::Shape shape(ir::Id id) const { return module_.type_of(id).shape; }
  // Nodes that the function neither holds nor uses share one dummy vertex.
  Vertex& operator[](ir::Id id) { return vertices_[numbers_.Get(id)]; }
  const Vertex& operator[](ir::Id id) const { return vertices_[numbers_.Get(id)]; }

  ir::Id last() const { return last_; }
  uint32_t size() const { return position_; }
  std::span<const ir::Id> carried_phis() const { return carried_phis_; }
  std::span<const ir::Id> integer_sums() const { return integer_sums_; }
  bool has_matrix_product() const { return has_matrix_product_; }
  bool multiplies_matrices() const { return multiplies_matrices_; }
  bool changed() const { return changed_; }
  bool apart() const { return part_ == Part::kPosition; }

  bool IsDead(ir::Id id) const {
    return (*this)[id].uses == 0 && (*this)[id].role != Role::kOpaque;
  }
  Cost CostOf(ir::Id id) const {
    const Op op = module_[id].op;
    const analysis::Work work = analysis::WorkOf(module_, id);
    return {work.instructions, op == Op::OpCopyObject ? 0 : 1, work.operations()};
  }
  // Whether it is known before the shader runs, so that arithmetic on its kind costs the GPU
  // nothing.
  bool IsFree(ir::Id id) const {
    return module_[id].has(ir::Node::kConstant) || (frees_uniforms_ && uniformity_.IsUniform(id));
  }
  OperandLane Source(ir::Id move, int lane) const {
    return analysis::LaneSource(value(move), lane);
  }
  uint32_t NewVisit() { return ++visit_; }

  // A new instruction before `anchor`, which is not opaque, decorated as the builder says.
  ir::Id Insert(ir::Id anchor, Op op, ir::Id type, std::span<const ir::Id> ids,
                std::span<const uint32_t> literals = {});
  ir::Id Insert(ir::Id anchor, Op op, ir::Id type, std::initializer_list<ir::Id> ids) {
    return Insert(anchor, op, type, std::span(ids));
  }
  // Some lanes of a vector, or copies of a scalar, as a value of their own.
  ir::Id InsertSwizzle(ir::Id anchor, ir::Id source, std::span<const uint32_t> lanes);
  // Turns a node into a copy of `value`.
  void Replace(ir::Id id, ir::Id value);
  void SetOperand(ir::Id id, uint32_t i, ir::Id value);

 private:
  class Scanner;

  void Link(ir::Id id, uint32_t block, uint32_t loop);
  Vertex& Enter(ir::Id id);
  void Use(ir::Id id);
  void Hold(ir::Id id, int depth = 0);
  void KeepTwin(ir::Id copy);
  void NoteUniform(ir::Id id);
  void Release(ir::Id id);

  rules::Builder& builder_;
  ir::Module& module_;
  analysis::Uniformity uniformity_{builder_};
  const bool frees_uniforms_;
  Arena<Vertex> vertices_;
  ir::SideTable<uint32_t> numbers_;  // Of each node's vertex. Most nodes are dead by now.
  const Part part_;
  std::vector<ir::Id> carried_phis_;
  std::vector<ir::Id> integer_sums_;  // Sums and negations whose first operand is a product.
  std::vector<ir::Id> scratch_;
  std::array<uint8_t, kMaxRows + 1> declared_{};  // By columns, a bit for each count of rows.
  ir::Id last_;
  uint32_t position_ = 0;
  uint32_t blocks_ = 0;
  uint32_t visit_ = 0;
  bool structured_ = false;
  bool has_arithmetic_ = false;
  bool has_matrix_product_ = false;
  bool multiplies_matrices_ = false;
  bool changed_ = false;
};

}  // namespace spvfold::algebra
