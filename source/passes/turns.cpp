#include "passes/turns.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "analysis/cost.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::passes {
namespace {

using ir::Id;

// Less than this share of a turn is not worth the larger code.
constexpr int kLeastShare = 8;

// One turn of a loop, in cycles.
struct Turn {
  int all = 0;
  int constant = 0;    // Known once the counter is.
  int uniform = 0;     // The same, but for uniforms.
  uint64_t words = 0;  // That the rest reads of the latter.
};

class Marker {
 public:
  Marker(rules::Builder& builder, uint32_t room)
      : module_(builder.module()), uniformity_(builder), room_(room) {}

  void Run(const ir::Function& function, std::span<const Id> loops) {
    bool analyzed = false;
    for (const Id loop : loops) {
      const std::optional<analysis::Counter> counter = analysis::FindCounter(module_, loop);
      const uint64_t trips = counter ? TripCount(module_, *counter).value_or(0) : 0;
      if (!counter || trips == 0 || !Collect(loop, trips)) continue;
      if (!std::exchange(analyzed, true)) uniformity_.Analyze(function);
      if (uniformity_.IsUniform(loop)) continue;
      const Turn turn = Weigh(counter->phi);
      // Each word is a load, and takes room from other values.
      const bool fits = turn.words * trips <= room_ && std::cmp_greater(turn.uniform, turn.words);
      const int saved = turn.constant + (fits ? turn.uniform : 0);
      if (saved < analysis::Work::kSlowCycles || saved * kLeastShare < turn.all) continue;
      if (fits) room_ -= turn.words * trips;
      module_[loop].attributes.bits |= ir::Attributes::kWorthUnrolling;
      module_.changes |= ir::Changed::kFlow;
    }
  }

 private:
  enum class Known : uint8_t { kNo, kConstant, kUniform, kRead };

  // False if the copies would be too many, or if the position would depend on this choice.
  bool Collect(Id loop, uint64_t trips) {
    nodes_.clear();
    const ir::Construct construct = module_.construct(loop);
    for (uint32_t i = 0; i < construct.region_count; ++i)
      ForEachNode(module_, construct.region(i), [&](Id id) { nodes_.push_back(id); });
    return trips * nodes_.size() <= kMaxUnrolledSize && std::ranges::none_of(nodes_, [&](Id id) {
             return (module_[id].attributes.feeds & ir::Feeds::kPosition) != 0;
           });
  }

  Turn Weigh(Id counter) {
    std::map<Id, Known> known = {{counter, Known::kConstant}};
    uniformity_.Suppose(counter, true);
    Turn turn;
    for (const Id id : nodes_) {
      const int cycles = analysis::WorkOf(module_, id).cycles();
      if (uniformity_.IsUniform(id)) continue;
      turn.all += cycles;
      if (module_[id].op != Op::OpPhi && !ir::IsConstruct(module_[id].op)) uniformity_.Update(id);
      const std::span<const uint32_t> operands = module_.operand_words(id);
      if (uniformity_.IsUniform(id)) {
        const bool constant = std::ranges::all_of(operands, [&](uint32_t word) {
          return module_[Id{word}].has(ir::Node::kConstant) ||
                 At(known, {word}) == Known::kConstant;
        });
        known[id] = constant ? Known::kConstant : Known::kUniform;
        if (module_.type_of(id).is(eval::Kind::kFloat))
          (constant ? turn.constant : turn.uniform) += cycles;
        continue;
      }
      for (const uint32_t word : operands) {
        if (At(known, {word}) != Known::kUniform || module_[Id{word}].op == Op::OpLoad) continue;
        known[{word}] = Known::kRead;
        turn.words += module_.type_of({word}).shape.lanes();
      }
    }
    for (const auto& [id, how] : known) uniformity_.Suppose(id, false);
    return turn;
  }

  static Known At(const std::map<Id, Known>& known, Id id) {
    const auto found = known.find(id);
    return found != known.end() ? found->second : Known::kNo;
  }

  ir::Module& module_;
  analysis::Uniformity uniformity_;
  uint64_t room_;
  std::vector<Id> nodes_;  // Of the loop.
};

// Those that hold no other, since a loop is unrolled only after all in it.
class InnermostLoops : public ir::Visitor<InnermostLoops> {
 public:
  explicit InnermostLoops(const ir::Module& module) : Visitor(module) {}

  void VisitConstruct(Id id) {
    const size_t before = loops.size();
    VisitRegionsOf(id);
    if (module_[id].op == Op::Loop && loops.size() == before) loops.push_back(id);
  }

  std::vector<Id> loops;
};

}  // namespace

void UnrollForPreshader(rules::Builder& builder, uint32_t room) {
  const ir::Module& module = builder.module();
  if (room == 0 || !builder.Enabled(rules::PassRule::kUnroll)) return;
  Marker marker(builder, room);
  for (const ir::Function& function : module.functions) {
    if (!function.live || !function.structured) continue;
    InnermostLoops innermost(module);
    innermost.VisitRegion(function.body);
    builder.BeginFunction(function.controls);
    if (!innermost.loops.empty()) marker.Run(function, innermost.loops);
  }
}

}  // namespace spvfold::passes
