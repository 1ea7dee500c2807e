#include "preshader/selection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <queue>
#include <tuple>
#include <utility>

#include "analysis/cost.h"
#include "analysis/lanes.h"
#include "analysis/loops.h"
#include "grammar/families.h"
#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::preshader {
namespace {

using enum Op;
using ir::Id;

// What a loop of unknown length is taken to run.
constexpr uint64_t kAssumedTrips = 4;
// The instructions that bring a stage one lane of a varying.
constexpr uint16_t kInterpolation = 3;

bool MovesLanes(Op op) { return grammar::kLaneMoves.Has(op); }

// The savings of one stage's values, and which of their lanes are read.
class Appraisal {
 public:
  explicit Appraisal(const Shader& stage)
      : module_(stage.editor.module()), uniformity_(stage.uniformity) {
    for (const ir::Function& function : module_.functions) {
      if (!function.live || !function.structured) continue;
      const analysis::FusedWork work(module_, function);
      ForEachNode(module_, function.body, [&](Id id) { Note(id, work); });
    }
    const std::vector<Id>& owners = uniformity_.owners();
    for (const Id owner : owners) AddInputs(owner);
    std::for_each(owners.rbegin(), owners.rend(), [&](Id id) { PassLanes(id); });
    for (const Id id : stage.passed_on) {
      entries_[id].passed_on += kInterpolation;
      outputs_.push_back(id);
    }
  }

  // The uniform values that something else uses.
  const std::vector<Id>& outputs() const { return outputs_; }
  uint16_t Lanes(Id id) const { return entries_.Get(id).lanes; }

  // A construct's is shared among its results.
  double Saving(Id id) const {
    const Id owner = uniformity_.Owner(id);
    return entries_.Get(owner).saving / (owner != id ? entries_.Get(owner).uses : 1) +
           entries_.Get(id).passed_on;
  }

  // Whether the shader has it for nothing, once it has the operands.
  bool IsFree(Id id) const {
    const Op op = module_[id].op;
    return uniformity_.Owner(id) == id && entries_.Get(id).passed_on == 0 &&
           (MovesLanes(op) || ir::IsAccessChain(op) || op == OpLoad || op == OpFNegate ||
            op == GlslFAbs || op == OpBitcast || op == OpLogicalNot);
  }

  // Those that the shader still computes if it computes this value.
  std::vector<Id> Operands(Id id) const {
    std::vector<Id> operands;
    const Id owner = uniformity_.Owner(id);
    ForEachMember(owner, [&](Id member) {
      for (const uint32_t word : module_.operand_words(member)) {
        if (IsComputed({word}) && uniformity_.Owner({word}) != owner) operands.push_back({word});
      }
    });
    return operands;
  }

 private:
  struct Entry {
    double saving = 0;
    uint32_t uses = 0;  // Of an owner's results, from outside. All that are not uniform count once.
    uint16_t lanes = 0;
    uint16_t passed_on = 0;  // What the next stage saves.
    bool output = false;
  };

  bool IsComputed(Id id) const {
    return uniformity_.IsUniform(id) && !module_[id].has(ir::Node::kGlobal);
  }

  template <typename Visit>
  void ForEachMember(Id owner, const Visit& visit) const {
    visit(owner);
    if (const Id branch = uniformity_.Chooser(owner)) visit(branch);
    if (!ir::IsConstruct(module_[owner].op)) return;
    const ir::Construct construct = module_.construct(owner);
    for (uint32_t i = 0; i < construct.region_count; ++i)
      ForEachNode(module_, construct.region(i), visit);
    for (const Id phi : module_.ids(module_[construct.merge].phis)) visit(phi);
  }

  // Beside its vector lanes, a GPU has a unit for integers that a whole wave shares.
  bool IsScalarWork(Id id) const {
    const Op op = module_[id].op;
    const auto is_float = [&](Id value) { return module_.type_of(value).is(eval::Kind::kFloat); };
    return op == OpSelect ||
           (!is_float(id) && !is_float(module_.operand(id, 0)) && (op < OpUDiv || op > OpSMod));
  }

  void Note(Id id, const analysis::FusedWork& work) {
    const bool uniform = uniformity_.IsUniform(id);
    const Id owner = uniformity_.Owner(id);
    if (uniform && !IsScalarWork(id)) entries_[owner].saving += work.Of(id).cycles();
    for (const uint32_t word : module_.operand_words(id)) {
      const Id operand{word};
      if (!IsComputed(operand) || uniformity_.Owner(operand) == owner) continue;
      if (!uniform || owner != id || !MovesLanes(module_[id].op))
        entries_[operand].lanes = (1U << module_.type_of(operand).shape.lanes()) - 1;
      if (!uniform && std::exchange(entries_[operand].output, true)) continue;
      if (!uniform) outputs_.push_back(operand);
      ++entries_[uniformity_.Owner(operand)].uses;
    }
  }

  void AddInputs(Id owner) {
    double saving = entries_[owner].saving;
    if (module_[owner].op == Loop) {
      const std::optional<analysis::Counter> counter = analysis::FindCounter(module_, owner);
      saving =
          (saving + 1) * static_cast<double>(TripCount(module_, *counter).value_or(kAssumedTrips));
    }
    for (const Id operand : Operands(owner)) {
      const Entry facts = entries_.Get(uniformity_.Owner(operand));
      saving += facts.saving / std::max(facts.uses, 1U);
    }
    entries_[owner].saving = saving;
  }

  void PassLanes(Id id) {
    for (int lane = 0; MovesLanes(module_[id].op) && lane < module_.type_of(id).shape.lanes();
         ++lane) {
      const analysis::OperandLane source = analysis::LaneSource({module_, id}, lane);
      if ((Lanes(id) >> lane & 1) != 0 &&
          source.index < module_.type_of(source.node).shape.lanes() && source.index >= 0)
        entries_[source.node].lanes |= 1U << source.index;
    }
  }

  const ir::Module& module_;
  const analysis::Uniformity& uniformity_;
  ir::SideTable<Entry> entries_;
  std::vector<Id> outputs_;
};

std::vector<Moved::Member> MembersOf(eval::Shape shape, uint16_t lanes) {
  std::vector<Moved::Member> members(shape.columns);
  for (int lane = 0; lane < shape.lanes(); ++lane) {
    if ((lanes >> lane & 1) != 0) members[lane / shape.rows].lanes.push_back(lane);
  }
  std::erase_if(members, [](const Moved::Member& member) { return member.lanes.empty(); });
  return members;
}

// How many members have each number of lanes.
using Counts = std::array<uint32_t, 5>;

// By the rules of std140, with a scalar after each vec3 for as long as there are any.
uint32_t SizeOf(const Counts& n) {
  return 16 * (n[4] + n[3]) + 8 * n[2] + 4 * (n[1] - std::min(n[1], n[3]));
}

void Pack(const Counts& n, Selection& selection) {
  const uint32_t pairs = 16 * (n[4] + n[3]);
  Counts placed{};
  for (Moved& value : selection.values) {
    for (Moved::Member& member : value.members) {
      const size_t lanes = member.lanes.size();
      const uint32_t i = placed[lanes]++;
      member.offset = lanes == 4   ? 16 * i
                      : lanes == 3 ? 16 * (n[4] + i)
                      : lanes == 2 ? pairs + 8 * i
                      : i < n[3]   ? 16 * (n[4] + i) + 12
                                   : pairs + 8 * n[2] + 4 * (i - n[3]);
      selection.size = std::max(selection.size, member.offset + 4 * static_cast<uint32_t>(lanes));
    }
  }
}

struct Offer {
  bool position = false;
  double worth = 0;  // For each word.
  size_t stage = 0;
  Id value;

  bool operator<(const Offer& other) const {
    return std::tie(position, worth, other.stage, other.value) <
           std::tie(other.position, other.worth, stage, value);
  }
};

}  // namespace

Selection Select(std::span<const Shader> stages, uint32_t max_size) {
  const std::vector<Appraisal> appraisals(stages.begin(), stages.end());
  std::vector<ir::SideTable<bool>> offered(stages.size());
  std::priority_queue<Offer> offers;
  const auto offer = [&](size_t stage, std::vector<Id> values) {
    const Appraisal& appraisal = appraisals[stage];
    while (!values.empty()) {
      const Id id = values.back();
      values.pop_back();
      if (std::exchange(offered[stage][id], true)) continue;
      if (appraisal.IsFree(id)) {
        std::ranges::copy(appraisal.Operands(id), std::back_inserter(values));
      } else if (appraisal.Saving(id) > 0 && appraisal.Lanes(id) != 0) {
        offers.push({stages[stage].editor.module()[id].attributes.has(ir::Attributes::kApart),
                     appraisal.Saving(id) / std::popcount(appraisal.Lanes(id)), stage, id});
      }
    }
  };
  for (size_t stage = 0; stage < stages.size(); ++stage) offer(stage, appraisals[stage].outputs());

  Selection selection;
  Counts counts{};
  while (!offers.empty()) {
    const auto [position, worth, stage, id] = offers.top();
    offers.pop();
    const Appraisal& appraisal = appraisals[stage];
    Moved moved{stage, id, appraisal.Saving(id),
                MembersOf(stages[stage].editor.module().type_of(id).shape, appraisal.Lanes(id))};
    Counts more = counts;
    for (const Moved::Member& member : moved.members) ++more[member.lanes.size()];
    if (SizeOf(more) <= max_size) {
      counts = more;
      selection.values.push_back(std::move(moved));
    } else {
      (position ? selection.holds_position : selection.holds_rest) = false;
      // What it is made from may still fit.
      if (stages[stage].uniformity.Owner(id) == id) offer(stage, appraisal.Operands(id));
    }
  }
  Pack(counts, selection);
  return selection;
}

}  // namespace spvfold::preshader
