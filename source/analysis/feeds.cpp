#include "analysis/feeds.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "analysis/dependences.h"
#include "analysis/ranges.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using ir::Feeds;
using ir::Id;
using ir::Value;

// How far back a test is searched for what only a NaN or an infinity can change.
constexpr int kMaxTestDepth = 6;

// What the instruction does to the last bits of its float operands.
uint8_t Magnifies(Op op) {
  switch (op) {
    case OpBitcast:
      return Feeds::kBits;
    case GlslRound:
    case GlslRoundEven:
    case GlslTrunc:
    case GlslFloor:
    case GlslCeil:
    case GlslFract:
    case GlslModf:
    case GlslModfStruct:
    case GlslFrexp:
    case GlslFrexpStruct:
    case OpFRem:
    case OpFMod:
    case OpConvertFToS:
    case OpConvertFToU:
    case OpFOrdEqual:
    case OpFUnordEqual:
    case OpFOrdNotEqual:
    case OpFUnordNotEqual:
    case ClCeil:
    case ClFloor:
    case ClFmod:
    case ClFract:
    case ClFrexp:
    case ClModf:
    case ClRemainder:
    case ClRemquo:
    case ClRint:
    case ClRound:
    case ClTrunc:
      return Feeds::kMagnified;
    default:
      return 0;
  }
}

bool IsZero(Value value) {
  const std::optional<uint64_t> bits = value.constant() && value.type().is(eval::Kind::kFloat)
                                           ? SplatBits(value.module(), value)
                                           : std::nullopt;
  return bits && eval::ToDouble(*bits, value.shape().width) == 0;
}

class FeedMarker : public ir::Visitor<FeedMarker> {
 public:
  explicit FeedMarker(ir::Module& module)
      : Visitor(module), edited_(module), dependences_(module), ranges_(module) {}

  void Run() {
    for (const Id id : module_.declarations) {
      if (!ir::IsVariable(module_[id].op)) continue;
      const uint8_t marks = Clear(id);
      if (module_.type_of(id).storage == StorageClass::Output) seeds_.emplace_back(id, marks);
    }
    for (const ir::Function& function : module_.functions) {
      if (!function.live || !function.body) continue;
      function_ = &function;
      Clear(function.node);
      for (const Id id : function.parameters) Clear(id);
      for (const Id id : function.variables) Clear(id);
      VisitRegion(function.body);
    }
    dependences_.Sort();
    Spread();
  }

  void VisitNode(Id id) {
    Clear(id);
    dependences_.Scan(*function_, id);
    const Value inst(module_, id);
    const Op op = inst.op();
    if (op == OpStore || op == OpCopyMemory) return NoteStore(inst);
    if (op == OpBranchConditional || op == OpSwitch) loose_conditions_.push_back(inst[0]);
    if (!inst[0].type().is(eval::Kind::kFloat)) {
      if (op == OpConvertSToF || op == OpConvertUToF || op == OpSelect) bounded_[id] = true;
      return;
    }
    if (const uint8_t marks = Magnifies(op)) SeedOperands(inst, marks);
    if (inst.type().is(eval::Kind::kBool)) return NoteTest(inst);
    NoteBounds(inst);
  }

  void VisitConstruct(Id id) {
    const ir::Construct construct = module_.construct(id);
    const size_t first = conditions_.size();
    const size_t first_store = nested_stores_;
    const Id subject = module_.operand(id, 0);
    if (subject) conditions_.push_back(subject);
    ++depth_;
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      const uint32_t time = ++clock_;
      if (module_[id].op == If) Assume(subject, i == 0);
      VisitRegion(construct.region(i));
      ranges_.Forget(time);
    }
    --depth_;
    if (module_[id].op == If && module_[construct.merge].edges == 1)
      Assume(subject, module_.exit(module_.last(construct.region(0))).label == construct.merge);
    if (!module_.has_position) return;
    const ir::Range own{static_cast<uint32_t>(first),
                        static_cast<uint32_t>(conditions_.size() - first)};
    for (const Id phi : module_.ids(module_[construct.merge].phis)) choosers_[phi] = own;
    if (module_[id].op == Loop) {
      for (const Id phi : module_.ids(module_[module_[construct.region(0)].entry].phis))
        choosers_[phi] = own;
    }
    if (depth_ == 0 && nested_stores_ != first_store) SeedConditions(own);
  }

 private:
  // Gives the marks that it had.
  uint8_t Clear(Id id) {
    ir::Attributes& attributes = edited_[id].attributes;
    const uint8_t marks = attributes.feeds & Feeds::kSpreading;
    attributes.feeds &= Feeds::kRepeated;
    return marks;
  }

  void SeedOperands(Value inst, uint8_t marks) {
    for (uint32_t i = 0; i < inst.size(); ++i) seeds_.emplace_back(inst[i], marks);
  }

  void NoteStore(Value store) {
    if (!StoresPosition(module_, store)) return;
    seeds_.emplace_back(store[1], Feeds::kPosition);
    nested_stores_ += depth_ != 0 ? 1 : 0;
    stores_position_ = true;
  }

  // Which value the position takes must not depend on other uses either.
  void SeedConditions(ir::Range range) {
    for (uint32_t i = range.begin; i < range.begin + range.size;
         i = std::max(i + 1, skip_.Get({i}))) {
      seeds_.emplace_back(conditions_[i], Feeds::kPosition);
    }
    skip_[{range.begin}] = std::max(skip_.Get({range.begin}), range.begin + range.size);
  }

  // Whether it is constant so long as the run-time values in it are finite, as x - x and x * 0 are.
  bool Vanishes(Value value, int depth, std::vector<Id>& parts) const {
    if (value.constant()) return true;
    if (depth == kMaxTestDepth || !ir::HasTrait(value.op(), ir::kReusable) || value.size() > 4)
      return false;
    parts.push_back(value);
    if (value.is(OpFSub) && value[0] == value[1]) return true;
    if (ir::HasTrait(value.op(), ir::kProduct) && (IsZero(value[0]) || IsZero(value[1])))
      return true;
    for (uint32_t i = 0; i < value.size(); ++i) {
      if (!Vanishes(value[i], depth + 1, parts)) return false;
    }
    return value.size() != 0;
  }

  void NoteTest(Value test) {
    parts_.clear();
    if (!Vanishes(test, 0, parts_)) return;
    for (const Id part : parts_) edited_[part].attributes.feeds |= Feeds::kFiniteTest;
  }

  void Assume(Id condition, bool truth, int depth = 0) {
    const Value value(module_, condition);
    if (const std::optional<Relation> relation = RelationOf(value)) {
      if (relation->domain != Relation::Domain::kFloat) return;
      ranges_.Assume(truth ? *relation : relation->Negated(), clock_);
      bounded_[relation->left] = bounded_[relation->right] = true;
    } else if (depth < Ranges::kMaxAssumedDepth && value.is(truth ? OpLogicalAnd : OpLogicalOr)) {
      for (const uint32_t i : {0, 1}) Assume(value[i], truth, depth + 1);
    }
  }

  bool MayBeBounded(Id id) const {
    return bounded_.Get(id) || module_[id].has(ir::Node::kConstant);
  }

  // A quick guess at which values have ranges spares most sums the question.
  void NoteBounds(Value inst) {
    const Op op = inst.op();
    const auto bounded = [&](uint32_t word) { return MayBeBounded({word}); };
    const std::span<const uint32_t> operands = module_.operand_words(inst);
    const bool sum = op == OpFAdd || op == OpFSub;
    if (sum || ir::HasTrait(op, ir::kProduct) || op == OpFNegate) {
      if (!std::ranges::all_of(operands, bounded) && inst[0] != inst[1]) return;
    } else if (ir::HasTrait(op, ir::kMove) ? std::ranges::none_of(operands, bounded)
                                           : !grammar::IsExtended(op)) {
      return;
    }
    bounded_[inst] = true;
    for (int lane = 0; sum && lane < inst.shape().lanes(); ++lane) {
      if (ranges_.IsTight(inst, lane)) return MarkTight(inst, 0);
    }
  }

  // The sum, and the arithmetic between it and the limits that bound its operands.
  void MarkTight(Value inst, int depth) {
    if (inst.has(ir::Node::kGlobal) || depth == Ranges::kFuel || !MayBeBounded(inst) ||
        (inst.attributes().feeds & Feeds::kTightBound) != 0)
      return;
    edited_[inst].attributes.feeds |= Feeds::kTightBound;
    for (uint32_t i = 0; i < inst.size(); ++i) {
      const Value operand = inst[i];
      for (int lane = 0; lane < operand.shape().lanes(); ++lane) {
        if (ranges_.Float(operand, lane).rounded) MarkTight(operand, depth + 1);
      }
    }
  }

  void Spread() {
    if (stores_position_) {
      for (const Id id : loose_conditions_) seeds_.emplace_back(id, Feeds::kPosition);
    }
    while (!seeds_.empty()) {
      const Id id = seeds_.back().first;
      uint8_t marks = seeds_.back().second;
      seeds_.pop_back();
      ir::Node& node = edited_[id];
      // A float that an integer or a condition is made from has marks of its own.
      const ir::Type& type = module_.type(node.type);
      if (type.numeric && type.shape.kind < eval::Kind::kFloat) marks &= Feeds::kPosition;
      marks &= ~node.attributes.feeds;
      if (marks == 0 || !id || node.has(ir::Node::kConstant)) continue;
      node.attributes.feeds |= marks;
      dependences_.ForEachInput(id, [&](Id input) { seeds_.emplace_back(input, marks); });
      if (node.op == OpPhi && (marks & Feeds::kPosition) != 0) SeedConditions(choosers_.Get(id));
    }
  }

  ir::Module& edited_;
  Dependences dependences_;
  Ranges ranges_;
  const ir::Function* function_ = nullptr;
  std::vector<std::pair<Id, uint8_t>> seeds_;
  std::vector<Id> parts_;
  ir::SideTable<bool> bounded_;
  uint32_t clock_ = 1;

  std::vector<Id> conditions_;         // Of the constructs, in program order.
  std::vector<Id> loose_conditions_;   // Of bodies of blocks.
  ir::SideTable<ir::Range> choosers_;  // For a phi, the conditions of its construct.
  ir::SideTable<uint32_t> skip_;       // For a place in `conditions_`, the end of a seeded run.
  uint32_t depth_ = 0;
  size_t nested_stores_ = 0;
  bool stores_position_ = false;
};

bool IsPosition(const ir::Decorated& decoration) { return decoration.Is(BuiltIn::Position); }

}  // namespace

bool StoresPosition(const ir::Module& module, Id id) {
  const Value pointer = Value(module, id)[0];
  if (!module.has_position || (module[id].op != OpStore && module[id].op != OpCopyMemory) ||
      pointer.type().storage != StorageClass::Output)
    return false;
  const Id root = PointerRoot(module, pointer);
  if (AnyDecoration(module, root, IsPosition)) return true;
  Id block = module.type_of(root).element;
  uint32_t step = 1;
  for (; module.type(block).kind == ir::Type::Kind::kArray; ++step)
    block = module.type(block).element;
  // Chains have been merged, unless that is switched off.
  const bool direct = ir::IsAccessChain(pointer.op()) && pointer[0].id() == root;
  const std::optional<uint64_t> member = direct ? IndexValue(module, pointer[step]) : std::nullopt;
  return AnyDecoration(module, block, [&](const ir::Decorated& decoration) {
    return IsPosition(decoration) && decoration.member == member.value_or(decoration.member);
  });
}

void MarkFeeds(ir::Module& module) {
  FeedMarker(module).Run();
  module.knows_feeds = true;
}

}  // namespace spvfold::analysis
