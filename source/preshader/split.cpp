#include "preshader/split.h"

#include <algorithm>
#include <map>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/new_block.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::preshader {
namespace {

using enum Op;
using ir::Id;

class Splitter {
 public:
  explicit Splitter(const Shader& stage)
      : editor_(stage.editor), module_(editor_.module()), uniformity_(stage.uniformity) {}

  // `types` are those of further members, by offset.
  void Declare(std::span<const Moved> values, std::map<uint32_t, Id> types,
               const Placement& placement) {
    for (const Moved& moved : values) {
      const Id own = ScalarType(module_, module_[moved.value].type);
      // GLSL ES 1.00 has no unsigned integers.
      const Id scalar =
          module_.type(own).is(eval::Kind::kBool) ? MakeType(module_, OpTypeInt, {}, {32, 1}) : own;
      for (const auto& [lanes, offset] : moved.members)
        types[offset] = VectorType(module_, scalar, static_cast<uint32_t>(lanes.size()));
    }
    const bool has_names = std::ranges::any_of(
        module_.declarations, [&](Id id) { return !FindName(module_, id).empty(); });
    const std::string name(has_names ? kResultsName : "");
    block_ = SharedBlock(module_, placement);
    const uint32_t first = block_ ? module_[module_.type_of(block_).element].id_count : 0;
    ir::NewBlock block{
        .storage = placement.slot.bound ? StorageClass::Uniform : StorageClass::PushConstant,
        .set = placement.slot.set,
        .binding = placement.slot.binding,
        .name = name};
    for (const auto& [offset, type] : types) {
      indices_[offset] = first + static_cast<uint32_t>(block.members.size());
      block.members.push_back({type, placement.offset + offset,
                               block_ && has_names ? name + std::to_string(offset) : ""});
    }
    if (!block_) {
      block_ = AddBlock(module_, block);
      return;
    }
    narrower_ = module_.type_of(block_).element;
    ExtendBlock(module_, block_, block.members);
  }

  // A block that has grown is read member by member. False if it has another use as a whole.
  bool KeepWholeUses() {
    bool kept = true;
    for (const ir::Function& function : module_.functions) {
      if (!function.live || !narrower_) continue;
      ForEachNode(module_, function.body, [&](Id id) {
        const ir::Node node = module_[id];
        if (std::ranges::count(module_.operand_words(id), block_.index) == 0 ||
            (ir::IsAccessChain(node.op) && node.id_count > 1) || node.op == OpExtInst)
          return;
        kept &= node.op == OpLoad;
        if (node.op != OpLoad) return;
        anchor_ = id;
        editor_.Replacing(id);
        std::vector<Id> members;
        while (members.size() < module_[narrower_].id_count)
          members.push_back(LoadMember(static_cast<uint32_t>(members.size())));
        editor_.Become(id, OpCompositeConstruct, members);
      });
      editor_.Commit(function);
    }
    return kept;
  }

  void Run(std::span<const Moved> values) {
    ir::SideTable<const Moved*> moved;
    for (const Moved& value : values) moved[value.value] = &value;
    for (const ir::Function& function : module_.functions) {
      if (!function.live || !function.structured) continue;
      ir::Substitution loaded;
      ForEachNode(module_, function.body, [&](Id id) {
        if (const Moved* const value = moved.Get(id)) loaded.Bind(id, Load(*value));
      });
      // Inside a loop that moves, the same node holds the value of each iteration.
      ForEachNode(module_, function.body, [&](Id id) {
        for (uint32_t i = 0; i < module_[id].id_count; ++i) {
          const Id operand = module_.operand(id, i);
          if (loaded.IsBound(operand) && uniformity_.Owner(operand) != uniformity_.Owner(id))
            editor_.SetOperand(id, i, loaded(operand));
        }
      });
      module_.debug.Forward([&](Id id) { return uniformity_.Owner(id) == id ? loaded(id) : id; });
      editor_.Commit(function);
    }
  }

  std::vector<Id> PathTo(uint32_t offset) const {
    return {block_, IndexConstant(module_, indices_.at(offset))};
  }

 private:
  Id Insert(Op op, Id type, std::span<const Id> operands, std::span<const uint32_t> literals = {}) {
    const Id id = editor_.InsertBefore(anchor_, editor_.Draft(op, type, operands, literals));
    module_[id].flags |= ir::Node::kChanged;
    return id;
  }

  Id Load(const Moved& moved) {
    const Id chooser = uniformity_.Chooser(moved.value);
    anchor_ = chooser ? chooser : uniformity_.Owner(moved.value);
    editor_.Replacing({});
    editor_.StandingAt(anchor_);
    const Id type = module_[moved.value].type;
    const eval::Shape shape = module_.type(type).shape;
    const Id column = shape.columns > 1 ? module_.type(type).element : type;
    std::vector<Id> columns(shape.columns, SplatConstant(module_, column, 0));
    for (const Moved::Member& member : moved.members)
      columns[member.lanes[0] / shape.rows] = LoadColumn(member, column);
    return shape.columns > 1 ? Insert(OpCompositeConstruct, type, columns) : columns[0];
  }

  Id LoadMember(uint32_t index) {
    const Id stored = PartType(module_, module_.type_of(block_).element, index);
    const Id path[] = {block_, IndexConstant(module_, index)};
    const Id pointer =
        Insert(OpAccessChain, PointerType(module_, module_.type_of(block_).storage, stored), path);
    return Insert(OpLoad, stored, {&pointer, 1});
  }

  // Lanes that nothing reads are 0.
  Id LoadColumn(const Moved::Member& member, Id column) {
    Id value = LoadMember(indices_.at(member.offset));
    const Id stored = module_[value].type;
    const Id scalar = ScalarType(module_, column);
    const auto count = static_cast<uint32_t>(member.lanes.size());
    if (module_.type(scalar).is(eval::Kind::kBool)) {
      const Id compared[] = {value, SplatConstant(module_, stored, 0)};
      value = Insert(OpINotEqual, VectorType(module_, scalar, count), compared);
    }
    const uint32_t rows = module_.type(column).shape.rows;
    if (count == rows) return value;
    std::vector<Id> lanes(rows, SplatConstant(module_, scalar, 0));
    for (uint32_t i = 0; i < count; ++i)
      lanes[member.lanes[i] % rows] =
          count == 1 ? value : Insert(OpCompositeExtract, scalar, {&value, 1}, {&i, 1});
    return Insert(OpCompositeConstruct, column, lanes);
  }

  ir::Editor& editor_;
  ir::Module& module_;
  const analysis::Uniformity& uniformity_;
  std::map<uint32_t, uint32_t> indices_;  // Of the members, by offset.
  Id block_;
  Id narrower_;  // The type that the block had, if it had one.
  Id anchor_;
};

}  // namespace

Status ReadFromBlock(const Shader& stage, std::span<const Moved> values,
                     std::map<uint32_t, Scalar>& scalars, const Placement& placement) {
  std::map<uint32_t, Id> types;
  for (const auto& [offset, scalar] : scalars) types[offset] = scalar.type;
  Splitter splitter(stage);
  splitter.Declare(values, std::move(types), placement);
  splitter.Run(values);
  for (auto& [offset, scalar] : scalars) scalar.path = splitter.PathTo(offset);
  if (splitter.KeepWholeUses()) return {};
  return Status::Error("the preshader cannot go into " + placement.slot.text() +
                       ", a block that the shader copies or passes on as a whole");
}

}  // namespace spvfold::preshader
