#include "passes/narrow_loads.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <vector>

#include "analysis/block_layout.h"
#include "analysis/memory.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::passes {
namespace {

using ir::Attributes;
using ir::Id;
using ir::Node;
using Path = std::vector<uint32_t>;

// Each part takes an access chain, so more than these are loaded only if they are half at most.
constexpr size_t kFewParts = 4;
constexpr size_t kMaxPath = 32;
constexpr uint32_t kAlignedBit = 2;

class Narrower {
 public:
  Narrower(rules::Builder& builder, Narrow which)
      : out_(builder), module_(builder.module()), eager_(which == Narrow::kParameters) {}

  void Run(const ir::Function& function) {
    ForEachNode(module_, function.body, [&](Id id) { FindView(id); });
    if (views_.empty()) return;
    ForEachNode(module_, function.body, [&](Id id) { FindUses(id); });
    std::map<Id, std::vector<Id>> used;
    for (const auto& [id, view] : views_) {
      if (view.used && !(eager_ && view.path.empty())) used[view.load].push_back(id);
    }
    for (const auto& [load, ids] : used) Split(load, ids);
    out_.Commit(function);
  }

 private:
  // A load of an aggregate, or what extracts and logical copies make of it.
  struct View {
    Id load;
    Path path;          // Through structs and arrays.
    Path lanes;         // From there into a matrix or vector.
    bool used = false;  // By something that is no view.
  };
  struct Part {
    Id type;
    uint32_t alignment = 0;  // 0 if the load states none.
    Id load;
  };

  void FindView(Id id) {
    const Op op = module_[id].op;
    if (module_[id].attributes.has(Attributes::kPinned)) return;
    if (op == Op::OpLoad && module_.type_of(id).aggregate() &&
        (!eager_ || analysis::LocateInBlock(module_, module_.operand(id, 0)))) {
      using Kind = analysis::Effect::Kind;
      const Kind kind = analysis::EffectOf(module_, id).kind;
      if (kind == Kind::kNone || kind == Kind::kRead) views_[id].load = id;
    }
    if (op != Op::OpCompositeExtract && op != Op::OpCopyLogical) return;
    const Id whole = module_.operand(id, 0);
    if (!module_.type_of(whole).aggregate() || !views_.contains(whole)) return;
    View view = views_[whole];
    Id type = module_[whole].type;
    for (const uint32_t index : module_.literals(id)) {
      (module_.type(type).aggregate() ? view.path : view.lanes).push_back(index);
      type = PartType(module_, type, index);
    }
    if (type && view.path.size() <= kMaxPath) views_[id] = std::move(view);
  }

  void FindUses(Id id) {
    if (views_.contains(id)) {
      views_[id].used |= !module_.type_of(id).aggregate();
      return;
    }
    for (const uint32_t operand : module_.operand_words(id)) {
      if (!module_.type_of({operand}).aggregate()) continue;
      if (const auto view = views_.find({operand}); view != views_.end()) view->second.used = true;
    }
  }

  std::optional<Part> Describe(Id load, const Path& path) const {
    const bool aligned = (module_.literal(load, 0) & kAlignedBit) != 0;
    Part part{module_[load].type, aligned ? module_.literal(load, 1) : 0};
    for (const uint32_t index : path) {
      if (aligned) {
        const bool member = module_.type(part.type).kind == ir::Type::Kind::kStruct;
        const std::optional<uint32_t> bytes =
            member ? FindDecoration(module_, part.type, Decoration::Offset, index)
                   : FindDecoration(module_, part.type, Decoration::ArrayStride);
        if (!bytes || part.alignment == 0) return std::nullopt;
        part.alignment = 1U << std::countr_zero(part.alignment | *bytes * (member ? 1 : index));
      }
      part.type = PartType(module_, part.type, index);
    }
    return module_.type(part.type).leaves != 0 ? std::optional(part) : std::nullopt;
  }

  void Split(Id load, const std::vector<Id>& used) {
    std::map<Path, Part> parts;
    uint64_t leaves = 0;
    for (const Id id : used) {
      const Path& path = views_[id].path;
      if (parts.contains(path)) continue;
      const std::optional<Part> part = Describe(load, path);
      if (path.empty() || !part) return;
      parts[path] = *part;
      leaves += module_.type(part->type).leaves;
    }
    // An array whose length is a specialization constant has no count of leaves.
    const uint64_t all = module_.type_of(load).leaves;
    if (!eager_ && all != 0 &&
        (parts.size() <= kFewParts ? leaves >= all && all > 1 : 2 * leaves > all))
      return;

    out_.Note(rules::PassRule::kNarrowLoad, load);
    for (auto& [path, part] : parts) part.load = LoadPart(load, path, part);
    for (const Id id : used) {
      const View& view = views_[id];
      const Id value = parts[view.path].load;
      if (view.lanes.empty() && module_[value].type == module_[id].type) {
        out_.Replace(id, value);
      } else {
        out_.Become(id, view.lanes.empty() ? Op::OpCopyLogical : Op::OpCompositeExtract,
                    std::span(&value, 1), view.lanes);
        module_[id].flags |= Node::kChanged;
      }
    }
  }

  Id LoadPart(Id load, const Path& path, const Part& part) {
    const Id pointer = module_.operand(load, 0);
    std::vector<Id> operands = {pointer};
    for (const uint32_t index : path) operands.push_back(IndexConstant(module_, index));
    const Id pointer_type = PointerType(module_, module_.type_of(pointer).storage, part.type);
    const Id chain = module_.Add(Op::OpAccessChain, pointer_type, operands);
    out_.Derive(chain, load, pointer, Attributes::kNonUniform);
    module_[chain].flags = Node::kChanged;

    const Id narrow = module_.Copy(load, [&](Id) { return chain; });
    module_[narrow].type = part.type;
    out_.Derive(narrow, load, Attributes::kNonUniform);
    module_[narrow].flags &= ~Node::kAnnotated;
    if (part.alignment != 0) module_.set_literal(narrow, 1, part.alignment);
    out_.InsertBefore(load, chain);
    return out_.InsertBefore(load, narrow);
  }

  rules::Builder& out_;
  ir::Module& module_;
  const bool eager_;
  std::map<Id, View> views_;
};

}  // namespace

void NarrowLoads(rules::Builder& builder, Narrow which) {
  if (!builder.Enabled(rules::PassRule::kNarrowLoad)) return;
  for (const ir::Function& function : builder.module().functions) {
    if (function.live && function.structured) Narrower(builder, which).Run(function);
  }
}

}  // namespace spvfold::passes
