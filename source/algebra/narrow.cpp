#include "algebra/narrow.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "algebra/demand.h"
#include "algebra/roles.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::algebra {
namespace {

using ir::Id;
using ir::Value;
using rules::PassRule;

// Instructions that feed one another are narrowed together or not at all, since only the shuffles
// at the edge of such a group remain.
class Narrower {
 public:
  explicit Narrower(Graph& graph) : graph_(graph), visit_(graph.NewVisit()) {}

  void Run() {
    for (Id id = graph_.last(); id; id = graph_[id].previous) {
      const Vertex& vertex = graph_[id];
      if (vertex.role == Role::kOpaque || vertex.demanded == 0) continue;
      if (vertex.demanded == AllLanes(graph_.shape(id)) && vertex.role != Role::kMove) continue;
      if (vertex.role == Role::kMove) {
        DropParts(graph_.value(id));
      } else if (vertex.role == Role::kLanewise || IsLanewiseArithmetic(graph_.module()[id].op)) {
        Enlist(id);
      }
    }
    for (uint32_t i = 0; i < candidates_.size(); ++i) Join(i);
    for (uint32_t i = 0; i < candidates_.size(); ++i) {
      candidates_[Leader(i)].gain += Gain(graph_.value(candidates_[i].node));
    }
    // One of the shuffles that read a group usually goes too, which settles a tie.
    for (uint32_t i = 0; i < candidates_.size(); ++i) {
      const Candidate& leader = candidates_[Leader(i)];
      if (leader.gain >= 0) Narrow(graph_.value(candidates_[i].node));
    }
  }

 private:
  struct Candidate {
    Id node;
    uint32_t parent;
    int gain = 0;
  };

  // An insert that nobody reads goes, and a part that nobody reads becomes zero.
  void DropParts(Value move) {
    if (move.is(Op::OpCompositeInsert) && !ReadsOperand(move, move[0])) {
      graph_.builder().Note(PassRule::kUnusedLanes, move);
      return graph_.Replace(move, move[1]);
    }
    for (uint32_t i = 0; i < move.size(); ++i) {
      if (graph_[move[i]].demanded != 0 || move[i].has(ir::Node::kGlobal)) continue;
      graph_.builder().Note(PassRule::kUnusedLanes, move);
      graph_.SetOperand(move, i, NullConstant(graph_.module(), move[i].type_id()));
    }
  }

  bool ReadsOperand(Id move, Id operand) const {
    const LaneMask lanes = graph_[move].demanded;
    for (int lane = 0; lanes >> lane != 0; ++lane) {
      if ((lanes >> lane & 1) != 0 && graph_.Source(move, lane).node == operand) return true;
    }
    return false;
  }

  void Enlist(Id id) {
    graph_[id].visit = visit_;
    graph_[id].slot = static_cast<uint32_t>(candidates_.size());
    candidates_.push_back({id, graph_[id].slot});
  }

  bool IsCandidate(Id id) const { return graph_[id].visit == visit_; }

  uint32_t Leader(uint32_t i) {
    while (candidates_[i].parent != i) {
      i = candidates_[i].parent = candidates_[candidates_[i].parent].parent;
    }
    return i;
  }

  void Join(uint32_t i) {
    for (const uint32_t operand : graph_.module().operand_words(candidates_[i].node)) {
      if (IsCandidate({operand})) candidates_[Leader(graph_[{operand}].slot)].parent = Leader(i);
    }
  }

  int Gain(Value inst) const {
    const LaneMask lanes = graph_[inst].demanded;
    const int rows = inst.shape().rows;
    Cost saved{graph_.CostOf(inst).operations / rows * (rows - std::popcount(lanes)), 0};
    for (uint32_t i = 0; i < inst.size(); ++i) {
      const Vertex& operand = graph_[inst[i]];
      const bool merges = IsCandidate(inst[i]) ? operand.demanded == lanes
                                               : operand.role == Role::kMove && operand.uses == 1;
      if (!merges && !inst[i].constant() && inst[i].shape().rows > 1) --saved.instructions;
    }
    return saved.score();
  }

  void Narrow(Value inst) {
    ir::Module& module = graph_.module();
    std::array<uint32_t, kMaxRows> read{};
    std::array<uint32_t, kMaxRows> places{};
    uint32_t count = 0;
    const uint32_t rows = inst.shape().rows;
    for (uint32_t lane = 0; lane < rows; ++lane) {
      if ((graph_[inst].demanded >> lane & 1) == 0) continue;
      places[lane] = count;
      read[count++] = lane;
    }
    graph_.builder().Replacing(inst);
    graph_.builder().Note(PassRule::kUnusedLanes, inst);
    std::array<Id, 3> operands;
    for (uint32_t i = 0; i < inst.size(); ++i) {
      const bool vector = inst[i].shape().rows > 1;
      operands[i] = vector ? Swizzle(inst, inst[i], std::span(read).first(count)) : inst[i].id();
    }
    const Op op = count == 1 && inst.is(Op::OpVectorTimesScalar) ? Op::OpFMul : inst.op();
    const Id narrow = graph_.Insert(inst, op, VectorType(module, inst.type().element, count),
                                    std::span(operands).first(inst.size()));
    module[narrow].attributes = inst.attributes();
    graph_.Replace(inst, Swizzle(inst, narrow, std::span(places).first(rows)));
  }

  // A move is relaxed only if its source is.
  Id Swizzle(Id anchor, Id source, std::span<const uint32_t> lanes) {
    ir::Module& module = graph_.module();
    const Id swizzle = graph_.InsertSwizzle(anchor, source, lanes);
    if (!module[source].attributes.has(ir::Attributes::kRelaxed)) {
      module[swizzle].attributes.bits &= ~ir::Attributes::kRelaxed;
    }
    return swizzle;
  }

  Graph& graph_;
  uint32_t visit_;
  std::vector<Candidate> candidates_;
};

}  // namespace

void DropUnreadLanes(Graph& graph) {
  if (!graph.builder().Enabled(PassRule::kUnusedLanes)) return;
  const auto is_vector = [&](Id phi) { return graph.shape(phi).rows > 1; };
  if (std::ranges::any_of(graph.carried_phis(), is_vector)) SolveDemand(graph);
  Narrower(graph).Run();
}

void HideUnreadLanes(Graph& graph) {
  ir::Module& module = graph.module();
  if (module.debug.history.empty() || !graph.changed()) return;
  std::vector<Id> partly_read;
  for (Id id = graph.last(); id; id = graph[id].previous) {
    if ((AllLanes(graph.shape(id)) & ~graph[id].demanded) != 0) partly_read.push_back(id);
  }
  ir::SideTable<bool>& altered = module.debug.altered;
  const auto is_altered = [&](uint32_t operand) { return altered.Get({operand}); };
  for (auto id = partly_read.rbegin(); id != partly_read.rend(); ++id) {
    const bool differs = module[*id].has(ir::Node::kChanged) || module[*id].op == Op::OpPhi ||
                         std::ranges::any_of(module.operand_words(*id), is_altered);
    if (differs) altered[*id] = true;
  }
}

}  // namespace spvfold::algebra
