// Instructions on vectors and matrices, spelled out as those of a preshader.
#pragma once

#include <span>
#include <vector>

#include "ir/module.h"
#include "preshader/operations.h"

namespace spvfold::preshader {

// A scalar, vector or matrix, column by column.
struct Lanes {
  // A scalar stands in every lane.
  ir::Id operator[](size_t i) const { return ids[i < ids.size() ? i : 0]; }
  size_t size() const { return ids.size(); }

  eval::Shape shape;
  std::vector<ir::Id> ids;
};

// Appends scalar instructions to `nodes`.
class Formulas {
 public:
  explicit Formulas(ir::Module& module) : module_(module) {}

  static Kind KindOf(eval::Shape shape);
  ir::Id Type(Kind kind) const;
  ir::Id Constant(Kind kind, uint64_t bits) const;
  ir::Id Emit(Op op, ir::Id type, std::initializer_list<ir::Id> operands);
  ir::Id Emit(Op op, Kind kind, std::initializer_list<ir::Id> operands) {
    return Emit(op, Type(kind), operands);
  }
  ir::Id Select(ir::Id condition, ir::Id a, ir::Id b) {
    return Emit(Op::OpSelect, module_[a].type, {condition, a, b});
  }
  ir::Id Convert(ir::Id value, Kind kind);  // Keeps its bits. A boolean becomes 0 or 1.

  // Any instruction that analysis::Uniformity accepts, other than a move or a load.
  Lanes Apply(Op op, eval::Shape shape, std::span<const Lanes> operands);

  std::vector<ir::Id> nodes;

 private:
  ir::Id Float(float value) const;
  ir::Id Add(ir::Id a, ir::Id b) { return Emit(Op::OpFAdd, Kind::kFloat, {a, b}); }
  ir::Id Sub(ir::Id a, ir::Id b) { return Emit(Op::OpFSub, Kind::kFloat, {a, b}); }
  ir::Id Mul(ir::Id a, ir::Id b) { return Emit(Op::OpFMul, Kind::kFloat, {a, b}); }
  ir::Id Div(ir::Id a, ir::Id b) { return Emit(Op::OpFDiv, Kind::kFloat, {a, b}); }
  ir::Id Call(Op op, ir::Id a) { return Emit(op, Kind::kFloat, {a}); }
  ir::Id Less(ir::Id a, ir::Id b) { return Emit(Op::OpFOrdLessThan, Kind::kBool, {a, b}); }

  ir::Id Lanewise(Op op, Kind kind, ir::Id a, ir::Id b, ir::Id c);
  ir::Id Divide(Op op, ir::Id a, ir::Id b);
  ir::Id Lane(Op op, eval::Shape shape, std::span<const Lanes> operands, size_t lane);
  ir::Id Product(const Lanes& a, const Lanes& b, size_t rows, size_t lane);
  ir::Id Dot(const Lanes& a, const Lanes& b) { return Product(a, b, 1, 0); }
  ir::Id Minor(const Lanes& matrix, unsigned rows, unsigned columns);

  ir::Module& module_;
};

}  // namespace spvfold::preshader
