// Finds the instructions of a folded module that wait only for values that could be baked.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.h"

namespace spvfold::report {

// Whether the evaluator computes it, and it does more than move bits.
bool IsArithmetic(Op op);

// A specialization constant, or a variable with the indices that lead to one of its members.
struct Bakeable {
  ir::Id node;
  std::vector<uint32_t> path;

  bool operator<(const Bakeable& other) const {
    return node != other.node ? node.index < other.node.index : path < other.path;
  }
};

struct Dependence {
  ir::Id node;               // Arithmetic, a branch or a loop.
  std::vector<Bakeable> on;  // Sorted, and never empty.
};

// `bakeable` lists the specialization constants and variables. The result is in program order.
std::vector<Dependence> FindDependences(const ir::Module& module,
                                        const std::vector<ir::Id>& bakeable);

}  // namespace spvfold::report
