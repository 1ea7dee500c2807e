#include "rules/lanes.h"

#include <array>

#include "analysis/lanes.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::rules {
namespace {

using ir::Id;
using ir::Node;
using ir::Value;
using Ids = std::array<Id, eval::kMaxLanes>;
using LaneNumbers = std::array<uint32_t, eval::kMaxLanes>;

// The instructions that one lane is followed through.
constexpr int kFuel = 32;

bool IsVector(Value value) { return value.module().type_of(value).kind == ir::Type::Kind::kVector; }

Lane Trace(Builder& b, Value vector, uint32_t index, int& fuel);

// The lane of an instruction that works lane by lane, if its operands are constant there.
Id EvaluateLane(Builder& b, Value vector, uint32_t index, int& fuel) {
  const eval::Operation* operation = eval::FindOperation(vector.op());
  std::array<eval::Value, 4> operands;
  if (operation == nullptr || !operation->lanewise || vector.size() > operands.size()) return {};
  for (uint32_t i = 0; i < vector.size(); ++i) {
    const Id lane = IsVector(vector[i]) ? Trace(b, vector[i], index, fuel).scalar : vector[i].id();
    if (!ReadConstant(b.module(), lane, operands[i])) return {};
  }
  eval::Value result;
  result.shape = vector.shape().scalar();
  if (!b.Evaluate(vector, std::span(operands).first(vector.size()), std::span(&result, 1)))
    return {};
  return MakeConstant(b.module(), vector.type().element, result);
}

// The lane that every edge brings, which therefore dominates the phi. Only a phi that the builder
// made has a literal, and is sure to have all its edges.
Lane JoinedLane(Builder& b, Value phi, uint32_t index, int& fuel) {
  if (!phi.is(Op::OpPhi) || phi.literal_count() == 0) return {};
  const Lane first = Trace(b, phi[0], index, fuel);
  for (uint32_t i = 1; i < phi.size(); ++i) {
    const Lane other = Trace(b, phi[i], index, fuel);
    if (other.scalar != first.scalar) return {};
    if (!first.scalar && (other.vector != first.vector || other.index != first.index)) return {};
  }
  return first.scalar ? Lane{first.scalar} : first;
}

// One step toward the lane's source: a scalar, another vector, or nothing.
Lane StepBack(Builder& b, Value vector, uint32_t index) {
  if (vector.has(Node::kGlobal)) return {ConstantPart(b.module(), vector, index)};
  const bool shuffle = vector.is(Op::OpVectorShuffle);
  if (!shuffle && !vector.is(Op::OpCompositeConstruct) && !vector.is(Op::OpCompositeInsert) &&
      !vector.is(Op::OpCompositeConstructReplicateEXT)) {
    return {};
  }
  if (shuffle && vector.literal(index) == UINT32_MAX)
    return {Undef(b.module(), vector.type().element)};
  if (shuffle && !(IsVector(vector[0]) && IsVector(vector[1]))) return {};
  const auto [source, lane] = analysis::LaneSource(vector, static_cast<int>(index));
  return IsVector(b(source)) ? Lane{{}, source, static_cast<uint32_t>(lane)} : Lane{source};
}

Lane Trace(Builder& b, Value vector, uint32_t index, int& fuel) {
  const Id element = vector.type().element;
  while (fuel-- > 0 && !vector.attributes().has(ir::Attributes::kPinned)) {
    if (const Lane joined = JoinedLane(b, vector, index, fuel); joined.scalar || joined.vector) {
      return joined;
    }
    const Lane step = StepBack(b, vector, index);
    if (step.scalar && b(step.scalar).type_id() == element) {
      // A vector of specialization constants is still one value to shuffle from.
      const bool named = vector.has(Node::kGlobal) && !vector.constant() && !vector.is(Op::OpUndef);
      return {step.scalar, named ? vector.id() : Id{}, index};
    }
    if (!IsVector(b(step.vector)) || b(step.vector).type().element != element) break;
    vector = b(step.vector);
    index = step.index;
  }
  const bool promising = vector.has(Node::kPartlyConstant) && fuel > 0;
  return {promising ? EvaluateLane(b, vector, index, fuel) : Id{}, vector, index};
}

// A scalar that was extracted from a vector is a lane of that vector too.
Lane WithVector(Builder& b, Lane lane) {
  const Value scalar = b(lane.scalar);
  if (lane.vector || !scalar.is(Op::OpCompositeExtract) || scalar.literal_count() == 0) return lane;
  const uint32_t depth = scalar.literal_count() - 1;
  LaneNumbers path;
  if (depth >= path.size()) return lane;
  Id type = scalar[0].type_id();
  for (uint32_t i = 0; i < depth; ++i)
    type = PartType(b.module(), type, path[i] = scalar.literal(i));
  const ir::Type& parent = b.module().type(type);
  if (parent.kind != ir::Type::Kind::kVector || scalar.literal(depth) >= parent.count) return lane;
  const Id whole = scalar[0];
  const Id vector = depth == 0 ? whole
                               : b.Make(Op::OpCompositeExtract, type, std::span(&whole, 1),
                                        std::span(path).first(depth));
  return {lane.scalar, vector, scalar.literal(depth)};
}

class Gatherer {
 public:
  Gatherer(Builder& builder, Id type, std::span<const Lane> lanes, Id instead_of)
      : b_(builder), type_(type), size_(lanes.size()), instead_of_(instead_of) {
    for (uint32_t i = 0; i < size_; ++i) lanes_[i] = WithVector(b_, lanes[i]);
  }

  Id Run() {
    if (All([&](uint32_t i) { return IsUndefined(i); })) return Undef(b_.module(), type_);
    if (All([&](uint32_t i) { return IsUndefined(i) || IsConstant(i); })) return Constants();
    for (uint32_t i = 0; i < size_; ++i) {
      if (Differences(lanes_[i].vector) == 0) return lanes_[i].vector;
    }
    if (const Id shuffle = Shuffle()) return Finish(shuffle);
    if (const Id insert = Insert()) return Finish(insert);
    const Id construct = Construct();
    return construct ? Finish(construct) : Id{};
  }

 private:
  template <typename Test>
  bool All(Test test) const {
    for (uint32_t i = 0; i < size_; ++i) {
      if (!test(i)) return false;
    }
    return true;
  }

  bool IsUndefined(uint32_t i) const { return b_(lanes_[i].scalar).is(Op::OpUndef); }
  bool IsConstant(uint32_t i) const { return b_(lanes_[i].scalar).constant(); }
  bool InPlace(Id vector, uint32_t i) const {
    return IsUndefined(i) || (lanes_[i].vector == vector && lanes_[i].index == i);
  }

  uint32_t Differences(Id vector) const {
    if (b_(vector).type_id() != type_) return size_;
    uint32_t count = 0;
    for (uint32_t i = 0; i < size_; ++i) count += InPlace(vector, i) ? 0 : 1;
    return count;
  }

  Id Finish(Id draft) {
    return b_.module().SameContent(draft, instead_of_) ? Id{} : b_.Reuse(draft);
  }

  // The constant lanes in their places, and zero in the others.
  Id Constants() {
    const Id zero = NullConstant(b_.module(), b_.module().type(type_).element);
    Ids parts;
    for (uint32_t i = 0; i < size_; ++i) parts[i] = IsConstant(i) ? lanes_[i].scalar : zero;
    return CompositeConstant(b_.module(), type_, std::span(parts).first(size_));
  }

  // From two vectors, of which one may be made of the constant lanes.
  Id Shuffle() {
    Id sources[2];
    LaneNumbers indices{};
    const bool has_constants = !All([&](uint32_t i) { return !IsConstant(i); });
    for (uint32_t i = 0; i < size_; ++i) {
      if (IsUndefined(i) || IsConstant(i)) continue;
      const Id vector = lanes_[i].vector;
      const int side = !sources[0] || sources[0] == vector ? 0 : 1;
      if (!vector || (side == 1 && (has_constants || (sources[1] && sources[1] != vector))))
        return {};
      sources[side] = vector;
      indices[i] = lanes_[i].index + (side == 1 ? b_(sources[0]).shape().rows : 0);
    }
    if (!sources[1]) sources[1] = has_constants ? Constants() : sources[0];
    for (uint32_t i = 0; i < size_; ++i) {
      if (IsConstant(i)) indices[i] = b_(sources[0]).shape().rows + i;
    }
    if (!sources[1]) return {};
    return b_.Draft(Op::OpVectorShuffle, type_, sources, std::span(indices).first(size_));
  }

  Id Insert() {
    for (uint32_t base = 0; base < 2; ++base) {
      const Id vector = lanes_[base].vector;
      if (Differences(vector) != 1) continue;
      uint32_t i = 0;
      while (InPlace(vector, i)) ++i;
      const Id operands[2] = {lanes_[i].scalar, vector};
      if (operands[0]) return b_.Draft(Op::OpCompositeInsert, type_, operands, std::span(&i, 1));
    }
    return {};
  }

  // From scalars and whole vectors. A construct may also trade a run of extracts for a shuffle.
  Id Construct() {
    const bool may_shuffle = b_(instead_of_).is(Op::OpCompositeConstruct);
    Ids parts;
    uint32_t count = 0;
    for (uint32_t i = 0; i < size_;) {
      const Id vector = IsConstant(i) ? Id{} : lanes_[i].vector;
      uint32_t run = 1;
      while (vector && i + run < size_ && lanes_[i + run].vector == vector &&
             !IsConstant(i + run)) {
        ++run;
      }
      Id part = run > 1 && run <= 4 ? Run(i, run, may_shuffle) : Id{};
      if (!part) {
        run = 1;
        part = lanes_[i].scalar;
      }
      if (!part) return {};
      parts[count++] = part;
      i += run;
    }
    return b_.Draft(Op::OpCompositeConstruct, type_, std::span(parts).first(count));
  }

  // Neighbouring lanes of one vector, as a vector.
  Id Run(uint32_t first, uint32_t count, bool may_shuffle) {
    const Id sources[2] = {lanes_[first].vector, lanes_[first].vector};
    LaneNumbers indices;
    bool whole = count == b_(sources[0]).shape().rows;
    for (uint32_t i = 0; i < count; ++i) whole &= (indices[i] = lanes_[first + i].index) == i;
    if (whole) return sources[0];
    if (!may_shuffle) return {};
    const Id type = VectorType(b_.module(), b_.module().type(type_).element, count);
    return b_.Reuse(b_.Draft(Op::OpVectorShuffle, type, sources, std::span(indices).first(count)));
  }

  Builder& b_;
  Id type_;
  uint32_t size_;
  Id instead_of_;
  std::array<Lane, eval::kMaxLanes> lanes_;
};

}  // namespace

Lane TraceLane(Builder& builder, Id vector, uint32_t index) {
  int fuel = kFuel;
  return Trace(builder, builder(vector), index, fuel);
}

Id Gather(Builder& builder, Id type, std::span<const Lane> lanes, Id instead_of) {
  return Gatherer(builder, type, lanes, instead_of).Run();
}

Id SplatScalar(Value vector) {
  if (vector.is(Op::OpCompositeConstructReplicateEXT)) return vector[0];
  if (!vector.is(Op::OpCompositeConstruct) || vector.size() != vector.shape().rows) return {};
  for (uint32_t i = 1; i < vector.size(); ++i) {
    if (vector[i] != vector[0]) return {};
  }
  return vector[0];
}

}  // namespace spvfold::rules
