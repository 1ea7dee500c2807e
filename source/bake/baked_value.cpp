#include "bake/baked_value.h"

#include <algorithm>
#include <optional>
#include <set>

#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::bake {
namespace {

using ir::Id;
using ir::Module;
using Kind = ir::Type::Kind;

// The most constituents that one instruction can list.
constexpr size_t kMaxTableSize = 65532;

const BakedPart* PartOf(const BakedPart* whole, uint64_t index) {
  return whole != nullptr ? whole->Find(index) : nullptr;
}

bool IsWhole(const Module& module, Id type, const BakedPart* part) {
  if (part == nullptr || part->parts.size() != module.type(type).count) return false;
  return std::all_of(part->parts.begin(), part->parts.end(), [&](const BakedPart& inner) {
    return IsWhole(module, PartType(module, type, inner.index), &inner);
  });
}

bool AllWhole(const Module& module, Id type, std::span<const BakedPart* const> parts) {
  return std::all_of(parts.begin(), parts.end(),
                     [&](const BakedPart* part) { return IsWhole(module, type, part); });
}

// The scalar at a column-major lane of a scalar, vector or matrix.
const BakedPart* Lane(const BakedPart* part, eval::Shape shape, int lane) {
  if (shape.columns > 1) part = PartOf(part, lane / shape.rows);
  return shape.rows > 1 ? PartOf(part, lane % shape.rows) : part;
}

void AddDimension(const Module& module, Id type, Targets& targets) {
  uint32_t baked = 0;
  for (const BakedPart* part : targets.parts) {
    if (part != nullptr && !part->parts.empty()) {
      baked = std::max(baked, part->parts.back().index + 1);
    }
  }
  const bool has_rest = baked != module.type(type).count;
  const uint64_t places = uint64_t{baked} + (has_rest ? 1 : 0);
  targets.too_many = targets.parts.size() * places > kMaxTableSize;
  if (targets.too_many) return;
  targets.dimensions.push_back({static_cast<uint32_t>(places)});
  std::vector<const BakedPart*> inner;
  for (const BakedPart* part : targets.parts) {
    for (uint32_t i = 0; i < places; ++i) inner.push_back(PartOf(part, i));
  }
  targets.parts = std::move(inner);
}

}  // namespace

Targets FindTargets(const Module& module, const BakedPart& contents, Id type,
                    std::span<const std::optional<uint64_t>> indices) {
  Targets targets{.parts = {&contents}};
  for (const std::optional<uint64_t>& known : indices) {
    if (!targets.any || targets.too_many) break;
    if (known) {
      for (const BakedPart*& part : targets.parts) part = PartOf(part, *known);
    } else {
      AddDimension(module, type, targets);
    }
    targets.any =
        std::ranges::any_of(targets.parts, [](const BakedPart* part) { return part != nullptr; });
    type = PartType(module, type, known.value_or(0));
  }
  targets.type = type;
  return targets;
}

Id BakedValueBuilder::Emit(Op op, Id type, std::span<const Id> ids,
                           std::span<const uint32_t> literals) {
  const Id id = module_.Add(op, type, ids, literals);
  editor_.Derive(id, load_, ir::Attributes::kFeedsPrecise | ir::Attributes::kFeedsInvariant);
  if (making_ != nullptr) making_->nodes.push_back(id);
  return editor_.InsertBefore(anchor_, id);
}

// Robust buffer access made any index into the block safe, so each leads to some place. Selects
// serve where GLSL ES 1.00 has no minimum of integers.
Id BakedValueBuilder::Place(const Targets::Dimension& dimension, Id index) {
  const Id type = module_[index].type;
  const bool is_signed = module_.type(type).is_signed;
  const uint64_t most = eval::LowBits(module_.type(type).shape.width - (is_signed ? 1 : 0));
  const Id last = SplatConstant(module_, type, std::min<uint64_t>(dimension.places - 1, most));
  const Id truth = BoolType(module_);
  Id inside = Emit(is_signed ? Op::OpSLessThanEqual : Op::OpULessThanEqual, truth, {index, last});
  if (is_signed) {
    const Id from_zero =
        Emit(Op::OpSGreaterThanEqual, truth, {index, SplatConstant(module_, type, 0)});
    inside = Emit(Op::OpLogicalAnd, truth, {inside, from_zero});
  }
  return Emit(Op::OpSelect, type, {inside, index, last});
}

// The one of the constants that the run-time indices pick.
Id BakedValueBuilder::Lookup(std::vector<Id> constants) {
  if (std::all_of(constants.begin(), constants.end(), [&](Id c) { return c == constants[0]; })) {
    return constants[0];
  }
  const Id type = module_[constants[0]].type;
  for (auto dimension = dimensions_.rbegin(); dimension != dimensions_.rend(); ++dimension) {
    const uint32_t places = dimension->places;
    const Id array = MakeType(module_, Op::OpTypeArray,
                              {module_[constants[0]].type, IndexConstant(module_, places)});
    std::vector<Id> rows;
    for (size_t first = 0; first < constants.size(); first += places) {
      rows.push_back(
          CompositeConstant(module_, array, std::span(constants).subspan(first, places)));
    }
    constants = std::move(rows);
  }

  Id& table = tables_[constants[0]];
  if (!table) {
    table = editor_.DraftVariable(module_[constants[0]].type, constants[0]);
    function_.variables.push_back(table);
  }
  std::vector<Id> chain = {table};
  for (size_t i = 0; i < dimensions_.size(); ++i)
    chain.push_back(Place(dimensions_[i], making_->indices[i]));
  const Id pointer = PointerType(module_, StorageClass::Function, type);
  return Emit(Op::OpLoad, type, {Emit(Op::OpAccessChain, pointer, chain)});
}

// `stored` is the shape of the baked bits, which may be narrower than `type`.
Id BakedValueBuilder::PatchLanes(Id type, eval::Shape stored, Parts parts, Id loaded) {
  const eval::Shape shape = module_.type(type).shape;
  const bool widens_float = stored != shape && shape.kind == eval::Kind::kFloat;
  std::vector<Id> values;
  std::vector<eval::Value> masks(parts.size());
  bool whole = true;
  for (size_t i = 0; i < parts.size(); ++i) {
    eval::Value value{shape};
    for (int lane = 0; lane < shape.lanes(); ++lane) {
      const BakedPart* scalar = Lane(parts[i], shape, lane);
      masks[i].lanes[lane] = scalar != nullptr ? 1 : 0;
      whole &= scalar != nullptr;
      const uint64_t bits = scalar != nullptr ? scalar->bits : 0;
      value.lanes[lane] =
          widens_float ? eval::FromDouble(eval::ToDouble(bits, stored.width), shape.width) : bits;
    }
    values.push_back(MakeConstant(module_, type, value));
  }
  const Id value = Lookup(std::move(values));
  if (whole) return value;

  if (parts.size() == 1) {
    std::vector<uint32_t> lanes;
    for (uint32_t lane = 0; lane < shape.rows; ++lane) {
      lanes.push_back(masks[0].lanes[lane] != 0 ? lane : shape.rows + lane);
    }
    const Id sources[] = {value, loaded};
    return Emit(Op::OpVectorShuffle, type, sources, lanes);
  }
  const Id mask_type = VectorType(module_, BoolType(module_), shape.rows);
  std::vector<Id> is_baked;
  is_baked.reserve(masks.size());
  for (const eval::Value& mask : masks) is_baked.push_back(MakeConstant(module_, mask_type, mask));
  return Emit(Op::OpSelect, type, {Lookup(std::move(is_baked)), value, loaded});
}

// A storage-only type has no constants and no selects, only conversions.
Id BakedValueBuilder::PatchNarrow(Id type, Parts parts, Id loaded) {
  const ir::Type narrow = module_.type(type);
  if (narrow.kind != Kind::kScalar && narrow.kind != Kind::kVector) return {};
  const bool is_float = narrow.is(eval::Kind::kFloat);
  const Id lane = is_float ? MakeType(module_, Op::OpTypeFloat, {}, {32}) : IndexType(module_);
  const Id wide_type = VectorType(module_, lane, narrow.shape.rows);
  const Id widened = Emit(is_float ? Op::OpFConvert : Op::OpUConvert, wide_type, {loaded});
  const Id wide = PatchLanes(wide_type, narrow.shape, parts, widened);
  const Op narrowing = is_float           ? Op::OpFConvert
                       : narrow.is_signed ? Op::OpSConvert
                                          : Op::OpUConvert;
  const Id value = Emit(narrowing, type, {wide});
  wide_[value] = wide;
  return value;
}

Id BakedValueBuilder::PatchComposite(Id type, Parts parts, Id loaded) {
  const bool whole = AllWhole(module_, type, parts) && module_.type(type).count <= kMaxTableSize;
  std::set<uint32_t> indices;
  for (const BakedPart* part : parts) {
    for (size_t i = 0; part != nullptr && i < part->parts.size(); ++i) {
      indices.insert(part->parts[i].index);
    }
  }
  std::vector<Id> values;
  std::vector<const BakedPart*> inner(parts.size());
  Id patched = loaded;
  for (const uint32_t index : indices) {
    const Id part_type = PartType(module_, type, index);
    for (size_t i = 0; i < parts.size(); ++i) inner[i] = PartOf(parts[i], index);
    const bool needs_loaded = !whole && !AllWhole(module_, part_type, inner);
    const Id part =
        needs_loaded ? Emit(Op::OpCompositeExtract, part_type, {loaded}, {index}) : Id{};
    values.push_back(Patch(part_type, inner, part));
    if (!whole) patched = Emit(Op::OpCompositeInsert, type, {values.back(), patched}, {index});
  }
  if (!whole) return patched;
  const Id constant = CompositeConstant(module_, type, values);
  return constant ? constant : Emit(Op::OpCompositeConstruct, type, values);
}

Id BakedValueBuilder::Patch(Id type, Parts parts, Id loaded) {
  const ir::Type described = module_.type(type);
  // Before SPIR-V 1.4 there is no select of matrices.
  const bool by_lanes =
      described.kind == Kind::kMatrix ? AllWhole(module_, type, parts) : described.numeric;
  return by_lanes ? PatchLanes(type, described.shape, parts, loaded)
                  : PatchComposite(type, parts, loaded);
}

Id BakedValueBuilder::Repeat(const Template& first, std::span<const Id> indices) {
  std::map<Id, Id> copies = {{first.load, load_}};
  for (size_t i = 0; i < indices.size(); ++i) copies[first.indices[i]] = indices[i];
  const auto copy_of = [&](Id id) { return copies.contains(id) ? copies[id] : id; };
  for (const Id node : first.nodes) {
    std::vector<Id> operands;
    for (const uint32_t operand : module_.operand_words(node))
      operands.push_back(copy_of({operand}));
    const std::vector<uint32_t> literals(module_.literals(node).begin(),
                                         module_.literals(node).end());
    copies[node] = Emit(module_[node].op, module_[node].type, operands, literals);
  }
  if (wide_.contains(first.value)) wide_[copy_of(first.value)] = copy_of(wide_[first.value]);
  return copy_of(first.value);
}

Id BakedValueBuilder::Build(const Targets& targets, std::span<const Id> indices, Id load,
                            Id anchor) {
  load_ = load;
  dimensions_ = targets.dimensions;
  anchor_ = anchor;
  std::vector<Id> types;
  for (const Id index : indices) types.push_back(module_[index].type);
  const auto [found, fresh] = templates_.try_emplace({&targets, types}, Template{load});
  Template& first = found->second;
  if (!fresh) return Repeat(first, indices);

  for (const Id index : indices)
    first.indices.push_back(Emit(Op::OpCopyObject, module_[index].type, {index}));
  making_ = &first;
  const Id type = module_[load].type;
  first.value = module_.type(type).storage_only ? PatchNarrow(type, targets.parts, load)
                                                : Patch(type, targets.parts, load);
  making_ = nullptr;
  return first.value;
}

void BakedValueBuilder::WidenConversion(Id conversion) {
  const Id operand = module_.operand(conversion, 0);
  const auto found =
      wide_.find(module_[operand].op == Op::OpCopyObject ? module_.operand(operand, 0) : operand);
  if (found == wide_.end()) return;
  load_ = anchor_ = conversion;
  Id wide = found->second;
  const Id wide_type = module_[wide].type;
  if (module_[conversion].op == Op::OpSConvert) {
    const Id shift = SplatConstant(module_, wide_type, 32 - module_.type_of(operand).shape.width);
    wide = Emit(Op::OpShiftLeftLogical, wide_type, {wide, shift});
    wide = Emit(Op::OpShiftRightArithmetic, wide_type, {wide, shift});
  }
  editor_.SetOperand(conversion, 0, wide);
  if (module_.type_of(conversion).shape.width != 32) return;
  module_[conversion].op = module_[conversion].type == wide_type ? Op::OpCopyObject : Op::OpBitcast;
}

}  // namespace spvfold::bake
