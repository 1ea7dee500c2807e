#include "analysis/uniformity.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/block_layout.h"
#include "analysis/loops.h"
#include "grammar/families.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using ir::Attributes;
using ir::Id;

constexpr unsigned kStays = Attributes::kNoContraction | Attributes::kFeedsPrecise |
                            Attributes::kFeedsInvariant | Attributes::kHasRounding |
                            Attributes::kSaturated | Attributes::kPinned;

bool FitsPreshader(const ir::Type& type) {
  const eval::Shape shape = type.shape;
  const bool word =
      shape.width == 32 && (shape.kind == eval::Kind::kInt || shape.kind == eval::Kind::kFloat);
  return type.numeric && shape.rows <= 4 && shape.columns <= 4 &&
         (word || shape.kind == eval::Kind::kBool);
}

bool IsAmong(Op op, std::initializer_list<Op> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

// Every machine that follows IEEE 754 gives these the same bits.
bool IsSingleStep(Op op) {
  return grammar::kLaneMoves.Has(op) || grammar::kIntegerFloatConversions.Has(op) ||
         grammar::kBasicArithmetic.Has(op) || grammar::kReductionsAndClassTests.Has(op) ||
         grammar::kLogicAndBits.Has(op) || grammar::kRoundingsAndSigns.Has(op) ||
         grammar::kLimits.Has(op) || grammar::kNanLimits.Has(op) ||
         IsAmong(op, {OpVectorExtractDynamic, OpBitcast, OpBitFieldUExtract, OpVectorTimesScalar,
                      OpMatrixTimesScalar, OpOuterProduct, GlslSqrt, GlslStep});
}

// The last bits of these depend on the formula, or on the C library.
bool IsApproximate(Op op) {
  return grammar::kFunctionsAndInverses.Has(op) || grammar::kGeometry.Has(op) ||
         grammar::kSumsOfProducts.Has(op) ||
         IsAmong(op, {OpFRem, OpFMod, GlslFMix, GlslSmoothStep, GlslFma});
}

}  // namespace

// Takes all of one construct to be uniform, and sees whether anything speaks against it.
class Uniformity::Trial : public ir::Visitor<Trial> {
 public:
  // With `certain`, every invocation runs the construct, so it is no harm that it may take long.
  Trial(Uniformity& owner, Id construct, bool certain)
      : Visitor(owner.module_), owner_(owner), construct_(construct), certain_(certain) {}

  bool Run() {
    VisitConstruct(construct_);
    for (const Id phi : module_.ids(module_[module_.construct(construct_).merge].phis))
      VisitPhi(phi);
    for (const Id id : seen_) holds_ &= module_[id].op != OpPhi || owner_.OperandsAreUniform(id);
    for (const Id id : seen_) owner_.entries_[id] = holds_ ? Entry{construct_, {}, true} : Entry{};
    return holds_;
  }

  void VisitPhi(Id phi) {
    Take(phi, FitsPreshader(module_.type_of(phi)) && !module_[phi].attributes.has(kStays));
  }

  void VisitNode(Id id) {
    if (holds_)
      Take(id,
           module_[id].op == Exit ? labels_.contains(module_.exit(id).label) : owner_.Holds(id));
  }

  void VisitConstruct(Id id) {
    Take(id, owner_.OperandsAreUniform(id));
    const uint64_t outer = trips_;
    holds_ = holds_ && (module_[id].op != Loop || Ends(id));
    if (!holds_) return;
    const ir::Construct construct = module_.construct(id);
    labels_.insert(construct.merge);
    for (uint32_t i = 0; i < construct.region_count; ++i)
      labels_.insert(module_[construct.region(i)].entry);
    VisitRegionsOf(id);
    trips_ = outer;
  }

 private:
  void Take(Id id, bool holds) {
    holds_ &= holds;
    owner_.entries_[id].uniform = true;
    seen_.push_back(id);
  }

  // Asked on the way into a loop, when none of its own nodes is uniform yet.
  bool IsInvariant(Id id, int& fuel) const {
    if (owner_.IsUniform(id)) return true;
    return module_[id].op != OpPhi && --fuel > 0 &&
           std::ranges::all_of(module_.operand_words(id),
                               [&](uint32_t word) { return IsInvariant({word}, fuel); });
  }

  bool Ends(Id loop) {
    const std::optional<Counter> counter = FindCounter(module_, loop);
    if (!counter) return false;
    const Relation& test = counter->test;
    const bool rises = counter->step > 0;
    const Id bound = rises ? test.right : test.left;
    if (bound == counter->phi) return false;
    int fuel = 16;
    // A counter that steps by one cannot jump over a strict bound.
    if (certain_ && test.kind == Relation::Kind::kLess && std::abs(counter->step) == 1)
      return IsInvariant(bound, fuel);

    // Nor can one wrap round that stays this far from the ends of its type.
    const bool is_signed = test.domain == Relation::Domain::kSigned;
    const auto is_modest = [&](Id id) {
      const auto value = static_cast<int64_t>(IndexValue(module_, id).value_or(INT64_MAX));
      return value <= UINT16_MAX && value >= (is_signed ? -UINT16_MAX : rises ? 0 : -counter->step);
    };
    const std::optional<uint64_t> trips = TripCount(module_, *counter);
    if (!trips || test.kind == Relation::Kind::kUnequal || std::abs(counter->step) > UINT16_MAX ||
        !is_modest(bound) || !is_modest(module_.operand(counter->phi, 0))) {
      return false;
    }
    trips_ *= *trips;
    return trips_ <= kMaxGuardedTrips;
  }

  Uniformity& owner_;
  Id construct_;
  bool certain_;
  bool holds_ = true;
  uint64_t trips_ = 1;
  std::vector<Id> seen_;
  std::set<ir::LabelId> labels_;
};

class Uniformity::Scanner : public ir::Visitor<Scanner> {
 public:
  Scanner(Uniformity& owner, bool certain)
      : Visitor(owner.module_), owner_(owner), certain_(certain) {}

  void VisitPhi(Id) {}

  void VisitNode(Id id) {
    certain_ &= !ir::HasTrait(module_[id].op, ir::kTerminator);
    owner_.Update(id);
    if (owner_.IsUniform(id)) owner_.owners_.push_back(id);
  }

  void VisitConstruct(Id id) {
    if (depth_ < kMaxUniformNesting && Trial(owner_, id, certain_ && depth_ == 0).Run())
      return owner_.owners_.push_back(id);
    ++depth_;
    VisitRegionsOf(id);
    --depth_;
    const ir::Construct construct = module_.construct(id);
    if (module_[id].op != If || module_[construct.merge].edges != 2 ||
        !owner_.OperandsAreUniform(id))
      return;
    for (const Id phi : module_.ids(module_[construct.merge].phis)) {
      if (!FitsPreshader(module_.type_of(phi)) || module_[phi].attributes.has(kStays) ||
          !owner_.OperandsAreUniform(phi))
        continue;
      owner_.entries_[phi] = {{}, id, true};
      owner_.owners_.push_back(phi);
    }
  }

 private:
  Uniformity& owner_;
  bool certain_;  // Every invocation comes this far.
  uint32_t depth_ = 0;
};

void Uniformity::Analyze(const ir::Function& function) {
  plain_floats_ =
      std::ranges::all_of(function.controls.modes, [](const ir::FloatControls::Modes& modes) {
        return modes[eval::WidthIndex(32)] == eval::FloatMode{};
      });
  const std::vector<uint32_t>& roots = module_.root_functions;
  const bool is_only_root = std::ranges::all_of(
      roots, [&](uint32_t root) { return &module_.functions[root] == &function; });
  if (function.structured) Scanner(*this, is_only_root).VisitRegion(function.body);
}

bool Uniformity::IsUniform(Id id) const {
  const ir::Node& node = module_[id];
  if (node.has(ir::Node::kConstant) || node.op == OpUndef)
    return FitsPreshader(module_.type_of(id));
  return node.op == OpVariable ? IsParameterBlock(module_, id) : entries_.Get(id).uniform;
}

bool Uniformity::OperandsAreUniform(Id id) const {
  return std::ranges::all_of(module_.operand_words(id),
                             [&](uint32_t word) { return IsUniform({word}); });
}

Uniformity::Obstacle Uniformity::ObstacleOf(Id id) const {
  using enum Obstacle;
  const ir::Node& node = module_[id];
  if (node.id_count == 0 || !OperandsAreUniform(id)) return kVaries;
  if (node.attributes.has(kStays)) return kStrict;
  if (ir::IsAccessChain(node.op)) return kNone;
  if (!FitsPreshader(module_.type_of(id))) return kType;
  const Id first = module_.operand(id, 0);
  if (node.op == OpLoad)
    return IsRemovable(module_, id) && LocateInBlock(module_, first) ? kNone : kVaries;
  if (!module_.type_of(first).numeric || !(IsSingleStep(node.op) || IsApproximate(node.op)))
    return kVaries;
  const bool floats =
      module_.type_of(id).is(eval::Kind::kFloat) || module_.type_of(first).is(eval::Kind::kFloat);
  if (floats && !plain_floats_ && !ir::HasTrait(node.op, ir::kMove)) return kFloatMode;
  const uint8_t feeds = node.attributes.feeds;
  if (ir::HasTrait(node.op, ir::kTranscendental) &&
      (feeds & (ir::Feeds::kMagnified | ir::Feeds::kBits)) != 0)
    return kMagnified;
  // Only the position's own copy moves, since nothing else has a say in that.
  if (floats && (feeds & ir::Feeds::kPosition) != 0 && !node.attributes.has(Attributes::kApart) &&
      !ir::HasTrait(node.op, ir::kMove) && !module_.type_of(id).is(eval::Kind::kBool))
    return kPosition;
  const bool may_round = (editor_.PermissionsByModule(id) & ir::kAllowReassoc) != 0;
  return may_round || IsSingleStep(node.op) ? kNone : kStrict;
}

}  // namespace spvfold::analysis
