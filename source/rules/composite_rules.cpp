// Rules for the instructions that only move bits: composites, copies, casts and access chains.

#include <algorithm>
#include <array>
#include <vector>

#include "ir/constants.h"
#include "ir/types.h"
#include "rules/lanes.h"
#include "rules/notation.h"

namespace spvfold::rules {
namespace {

using namespace notation;
using ir::Id;
using ir::Value;
using Path = std::span<const uint32_t>;

// An insert respells an aggregate of up to so many parts, so that its cost stays bounded.
constexpr uint32_t kMaxRespelledParts = 64;
constexpr uint32_t kMaxIndices = 32;

// A copy of an instruction's literals, which stays valid while nodes are added.
class Indices {
 public:
  explicit Indices(Value inst) { Append(inst.module().literals(inst)); }

  bool Append(Path more) {
    fits_ &= more.size() <= words_.size() - size_;
    if (fits_) std::copy(more.begin(), more.end(), words_.begin() + size_);
    size_ = fits_ ? size_ + more.size() : 0;
    return fits_;
  }
  Path path() const { return std::span(words_).first(size_); }

 private:
  std::array<uint32_t, kMaxIndices> words_;
  size_t size_ = 0;
  bool fits_ = true;
};

bool IsConstantOrUndefined(Value value) { return value.constant() || value.is(OpUndef); }

// The part of a matrix or aggregate that exists as a value of its own.
Id KnownPart(Builder& b, Value whole, uint32_t index) {
  if (index >= whole.type().count) return {};
  if (whole.is(OpCompositeConstruct)) return whole[index];
  if (whole.is(OpCompositeConstructReplicateEXT)) return whole[0];
  return whole.has(ir::Node::kGlobal) ? ConstantPart(b.module(), whole, index) : Id{};
}

// Moves `whole` and `path` one instruction closer to the part's source.
bool Descend(Builder& b, Value& whole, Path& path) {
  if (whole.is(OpCompositeInsert)) {
    const Path inserted = b.module().literals(whole);
    const auto [in_path, in_insert] =
        std::mismatch(path.begin(), path.end(), inserted.begin(), inserted.end());
    if (in_insert != inserted.end() && in_path == path.end()) return false;
    const bool inside = in_insert == inserted.end();
    if (inside) path = path.subspan(inserted.size());
    whole = whole[inside ? 0 : 1];
    return true;
  }
  const Id part = KnownPart(b, whole, path[0]);
  if (!part) return false;
  whole = b(part);
  path = path.subspan(1);
  return true;
}

Id ExtractKnownPart(Builder& b, Value inst) {
  const Indices indices(inst);
  Path path = indices.path();
  Value whole = inst[0];
  if (path.empty()) return {};
  for (int fuel = 64; fuel > 0 && !path.empty() && whole.type().kind != ir::Type::Kind::kVector;
       --fuel) {
    if (!Descend(b, whole, path)) break;
  }
  if (path.empty()) return whole;
  if (whole.type().kind == ir::Type::Kind::kVector && path[0] < whole.type().count) {
    const Lane lane = TraceLane(b, whole, path[0]);
    if (lane.scalar) return lane.scalar;
    if (lane.vector != inst[0]) return b.Extract(lane.vector, lane.index);
  }
  const Id source = whole;
  return whole != inst[0] ? b.Make(OpCompositeExtract, inst.type_id(), std::span(&source, 1), path)
                          : Id{};
}

Id ExtractOfExtract(Builder& b, const Match& m) {
  Indices indices(m[w]);
  if (m[w].type().kind == ir::Type::Kind::kCooperative || !indices.Append(b.module().literals(m)))
    return {};
  const Id whole = m[x];
  return b.Make(OpCompositeExtract, m.type_id(), std::span(&whole, 1), indices.path());
}

Id ArrangeLanes(Builder& b, Value inst) {
  if (inst.type().kind != ir::Type::Kind::kVector) return {};
  std::array<Lane, eval::kMaxLanes> lanes;
  const uint32_t count = inst.type().count;
  for (uint32_t i = 0; i < count; ++i) {
    lanes[i] = TraceLane(b, inst, i);
    if (lanes[i].vector == inst) return {};
  }
  // A replicate is as short as a splat can be.
  if (inst.is(OpCompositeConstructReplicateEXT) && !inst[0].constant()) return {};
  return Gather(b, inst.type_id(), std::span(lanes).first(count), inst);
}

Id ConstructConstant(Builder& b, Value inst) {
  const uint32_t count = inst.type().count;
  const bool replicated = inst.is(OpCompositeConstructReplicateEXT);
  if (count == 0 || inst.type().kind == ir::Type::Kind::kVector || count > UINT16_MAX) return {};
  bool defined = false;
  for (uint32_t i = 0; i < inst.size(); ++i) {
    if (!IsConstantOrUndefined(inst[i])) return {};
    defined |= inst[i].constant();
  }
  if (!defined) return Undef(b.module(), inst.type_id());
  std::vector<Id> parts(count);
  for (uint32_t i = 0; i < count; ++i) parts[i] = inst[replicated ? 0 : i];
  return CompositeConstant(b.module(), inst.type_id(), parts);
}

// Every part is extracted, in order, from the same composite.
Id ConstructWhole(Builder& b, Value inst) {
  if (inst.type().kind == ir::Type::Kind::kVector || inst.size() != inst.type().count) return {};
  if (!inst[0].is(OpCompositeExtract) || inst[0].literal_count() == 0) return {};
  const Indices first(inst[0]);
  if (first.path().empty()) return {};
  const Path prefix = first.path().first(first.path().size() - 1);
  const Id whole = inst[0][0];
  for (uint32_t i = 0; i < inst.size(); ++i) {
    const Path path = b.module().literals(inst[i]);
    if (!inst[i].is(OpCompositeExtract) || inst[i][0] != whole ||
        path.size() != prefix.size() + 1 || path.back() != i ||
        !std::equal(prefix.begin(), prefix.end(), path.begin())) {
      return {};
    }
  }
  Id type = b(whole).type_id();
  for (const uint32_t index : prefix) type = PartType(b.module(), type, index);
  if (type != inst.type_id()) return {};
  return prefix.empty() ? whole : b.Make(OpCompositeExtract, type, std::span(&whole, 1), prefix);
}

Id InsertIntoKnownParts(Builder& b, Value inst) {
  const Indices indices(inst);
  const Path path = indices.path();
  const uint32_t count = inst.type().count;
  if (inst.type().kind == ir::Type::Kind::kVector || count > kMaxRespelledParts) return {};
  if (path.empty() || path[0] >= count) return {};
  std::array<Id, kMaxRespelledParts> parts;
  for (uint32_t i = 0; i < count; ++i) {
    parts[i] = KnownPart(b, inst[1], i);
    if (!parts[i]) return {};
  }
  const Id operands[2] = {inst[0], parts[path[0]]};
  parts[path[0]] = path.size() == 1 ? operands[0]
                                    : b.Make(OpCompositeInsert, b(operands[1]).type_id(), operands,
                                             path.subspan(1));
  return b.Make(OpCompositeConstruct, inst.type_id(), std::span(parts).first(count));
}

bool AtSamePlace(const Match& m) {
  return std::ranges::equal(m.module().literals(m), m.module().literals(m[w]));
}

Id InsertIntoOriginal(Builder& b, const Match& m) {
  const Id operands[2] = {m[x], m[z]};
  return b.Make(OpCompositeInsert, m.type_id(), operands, Indices(m).path());
}

// An index out of range is undefined behaviour, but as a literal it would be invalid.
Id KnownDynamicIndex(Builder& b, Value inst) {
  const bool insert = inst.is(OpVectorInsertDynamic);
  const uint64_t index = IndexValue(b.module(), inst[insert ? 2 : 1]).value_or(UINT64_MAX);
  if (index >= inst[0].type().count) return {};
  const auto lane = static_cast<uint32_t>(index);
  return insert ? b.Make(OpCompositeInsert, inst.type_id(), {inst[1], inst[0]}, {lane})
                : b.Extract(inst[0], lane);
}

bool AddsNoMark(const Match& m) {
  return !m.attributes().has(ir::Attributes::kNonUniform) ||
         m[x].attributes().has(ir::Attributes::kNonUniform) || m[x].constant();
}

// Between types that differ only in their decorations, part by part.
Id CopyKnownParts(Builder& b, Value inst) {
  if (inst[0].is(OpConstantNull)) return NullConstant(b.module(), inst.type_id());
  const uint32_t count = inst.type().count;
  if (count == 0 || count > (inst[0].constant() ? UINT16_MAX : kMaxRespelledParts)) return {};
  std::vector<Id> parts(count);
  uint32_t copies = 0;
  for (uint32_t i = 0; i < count; ++i) {
    parts[i] = KnownPart(b, inst[0], i);
    const Id type = PartType(b.module(), inst.type_id(), i);
    if (!parts[i]) return {};
    if (b(parts[i]).type_id() == type) continue;
    if (!b(parts[i]).constant() && ++copies > 1) return {};
    parts[i] = b.Make(OpCopyLogical, type, {parts[i]});
  }
  return b.Make(OpCompositeConstruct, inst.type_id(), parts);
}

// Lane counts must divide one another, which two steps do not promise.
bool CastsInOneStep(const Match& m) {
  const int from = m[x].shape().rows;
  const int to = m.shape().rows;
  return m.type().numeric && m[x].type().numeric && (from % to == 0 || to % from == 0);
}

Id MergeAccessChains(Builder& b, const Match& m) {
  const Value inst = m;
  const Value base = m[w];
  std::array<Id, kMaxIndices> operands;
  if (base.size() + inst.size() > operands.size()) return {};
  if (inst.has(ir::Node::kAnnotated) || base.has(ir::Node::kAnnotated)) return {};
  if (base.attributes().has(ir::Attributes::kNonUniform)) return {};
  uint32_t count = 0;
  for (uint32_t i = 0; i < base.size(); ++i) operands[count++] = base[i];
  for (uint32_t i = 1; i < inst.size(); ++i) operands[count++] = inst[i];
  const Op op = base.op() == inst.op() ? inst.op() : OpAccessChain;
  return b.Make(op, inst.type_id(), std::span(operands).first(count));
}

constexpr Pattern Chain = AnyOf(OpAccessChain, OpInBoundsAccessChain);
constexpr Pattern CompositeInsert = Is(OpCompositeInsert);

// clang-format off
constexpr Statement kCompositeRules[] = {
    Algorithm("extract-known-part",
              "A part that was constant, constructed, inserted or shuffled in is taken from its "
              "source.", CompositeExtract, ExtractKnownPart),
    Rewrite("extract-of-extract", "Two extracts become one.", kExact,
            CompositeExtract(Named(w, CompositeExtract(x))), ExtractOfExtract),
    Algorithm("arrange-lanes",
              "A vector made from the lanes of others becomes a constant, one of them, or one "
              "instruction.",
              AnyOf(OpCompositeConstruct, OpCompositeConstructReplicateEXT, OpCompositeInsert,
                    OpVectorShuffle), ArrangeLanes),
    Algorithm("construct-constant", "A matrix, array or struct of constants is a constant.",
              AnyOf(OpCompositeConstruct, OpCompositeConstructReplicateEXT), ConstructConstant),
    Algorithm("construct-whole", "A composite rebuilt from all its parts is itself.",
              Is(OpCompositeConstruct), ConstructWhole),
    Algorithm("insert-into-known-parts",
              "An insert into a constant or constructed composite constructs the result.",
              CompositeInsert, InsertIntoKnownParts),
    Rewrite("insert-at-same-place", "An insert that restores a part, or that is overwritten, goes.",
            kExact, CompositeInsert(Named(w, CompositeExtract(x)), x), x).When(AtSamePlace),
    Also(CompositeInsert(x, Named(w, CompositeInsert(y, z))), InsertIntoOriginal).When(AtSamePlace),
    Algorithm("known-dynamic-index", "A constant index in range becomes a literal.",
              AnyOf(OpVectorExtractDynamic, OpVectorInsertDynamic), KnownDynamicIndex),
    Rewrite("remove-copy", "A copy that adds no NonUniform is its operand.", kExact,
            Is(OpCopyObject)(x), x).When(AddsNoMark),
    Algorithm("copy-known-parts", "A logical copy of known parts is built from them.",
              Is(OpCopyLogical), CopyKnownParts),
    Rewrite("merge-bitcasts", "Two bit casts become one, or none.", kExact, Bitcast(x), x)
        .When([](const Match& m) { return m[x].type_id() == m.type_id(); }),
    Also(Bitcast(Bitcast(x)), Bitcast(x)).When(CastsInOneStep),
    Rewrite("merge-access-chains", "Two access chains become one.", kExact, Chain(x, kNoOperand), x),
    Also(Chain(Named(w, Is(OpAccessChain))), MergeAccessChains),
    Also(Chain(Named(w, Is(OpInBoundsAccessChain))), MergeAccessChains),
};
// clang-format on

}  // namespace

std::span<const Statement> CompositeRules() { return kCompositeRules; }

}  // namespace spvfold::rules
