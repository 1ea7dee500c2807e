// The part of LocalMemory that reads a copy of an array where it was copied from. It asks only what
// the leaves hold now, so it does not matter whether they came at once, one by one or through
// calls.

#include <vector>

#include "ir/constants.h"
#include "ir/types.h"
#include "simplify/local_memory.h"
#include "support/limits.h"

namespace spvfold::simplify {

using analysis::Location;
using analysis::Space;
using ir::Id;
using rules::PassRule;

namespace {

// The load that the value is a part of, if any. Sets where in memory that part was.
Id TraceToLoad(const ir::Module& module, Id value, Location& location, uint32_t depth = 0) {
  const Op op = module[value].op;
  if (op == Op::OpLoad) return Locate(module, module.operand(value, 0), location) ? value : Id{};
  if ((op != Op::OpCompositeExtract && op != Op::OpCopyLogical) || depth == 2 * Location::kMaxDepth)
    return {};
  const Id load = TraceToLoad(module, module.operand(value, 0), location, depth + 1);
  for (const uint32_t index : module.literals(value)) {
    if (!load || index >= Location::kComputed || !location.Push(index)) return {};
  }
  return load;
}

// Whether the two have the same leaves in the same arrangement, whatever their layout.
bool HaveSameParts(const ir::Module& module, Id first, Id second) {
  const ir::Type& a = module.type(first);
  const ir::Type& b = module.type(second);
  if (first == second) return true;
  if (!a.aggregate() || a.kind != b.kind || a.count != b.count) return false;
  for (uint32_t i = 0; i < (a.kind == ir::Type::Kind::kArray ? 1 : a.count); ++i) {
    if (!HaveSameParts(module, PartType(module, first, i), PartType(module, second, i)))
      return false;
  }
  return true;
}

// The value as one of another type that has the same parts.
Id Convert(rules::Builder& out, Id value, Id type) {
  ir::Module& module = out.module();
  if (module[value].type == type) return value;
  std::vector<Id> parts(module.type(type).count);
  for (uint32_t i = 0; i < parts.size(); ++i)
    parts[i] = Convert(out, out.Extract(value, i), PartType(module, type, i));
  return out.Make(Op::OpCompositeConstruct, type, parts);
}

}  // namespace

bool LocalMemory::IsCopied(Id value) const {
  Location location;
  return out_.Enabled(PassRule::kReadInPlace) && TraceToLoad(module_, value, location) &&
         location.space == Space::kBuffer;
}

// Whether each leaf from `slot` on is what its counterpart under `source` holds now.
bool LocalMemory::MatchesSource(Id type, uint32_t slot, Location& source) const {
  if (!module_.type(type).aggregate()) {
    ++steps_;
    Location found;
    const Id load = TraceToLoad(module_, environment_.Get(slot), found);
    return load && found.depth == source.depth && found.Covers(source) && out_.MayMove(load) &&
           accesses_.IsCurrent(load);
  }
  for (uint32_t i = 0; i < module_.type(type).count; ++i) {
    if (!source.Push(i)) return false;
    const bool matches =
        MatchesSource(PartType(module_, type, i), slot + LeavesBefore(module_, type, i), source);
    --source.depth;
    if (!matches) return false;
  }
  return true;
}

// Finds the array that the place is a copy of, if that may take a run-time index. An array of push
// constants, which is not followed, or of descriptors may take only one that is uniform.
bool LocalMemory::FindSource(const Place& place, Location& source) const {
  if (!TraceToLoad(module_, environment_.Get(place.slot), source)) return false;
  for (Id type = place.type; module_.type(type).aggregate(); type = PartType(module_, type, 0)) {
    if (source.depth == 0) return false;
    --source.depth;
  }
  if (module_[source.root].op != Op::OpVariable || source.space == Space::kOutput ||
      source.depth < source.descriptors || source.root == variables_[place.root].node) {
    return false;
  }
  // It may be longer than the copy.
  const ir::Type& array = module_.type(source.Type(module_, source.depth));
  return array.kind == ir::Type::Kind::kArray &&
         module_.type(place.type).kind == ir::Type::Kind::kArray &&
         HaveSameParts(module_, module_.type(place.type).element, array.element) &&
         MatchesSource(place.type, place.slot, source);
}

Id LocalMemory::LoadFromSource(const Place& place, Id type) {
  Location source;
  if (!out_.Enabled(PassRule::kReadInPlace) || steps_ > kBaseSteps || !place.rest()[0] ||
      module_.type(type).leaves > kSmallLeaves || !FindSource(place, source)) {
    return {};
  }
  std::vector<Id> operands = {source.root};
  for (const uint32_t index : std::span(source.path).first(source.depth)) {
    operands.push_back(index < Location::kComputed ? IndexConstant(module_, index)
                                                   : Id{index - Location::kComputed});
  }
  Id part = source.Type(module_, source.depth);
  for (const Id index : place.rest()) {
    const bool member = module_.type(part).kind == ir::Type::Kind::kStruct;
    part = PartType(module_, part, member ? IndexValue(module_, index).value_or(UINT64_MAX) : 0);
    operands.push_back(index);
  }
  if (!HaveSameParts(module_, type, part)) return {};

  const Id pointer_type = PointerType(module_, module_.type_of(source.root).storage, part);
  const Id draft = out_.Draft(Op::OpAccessChain, pointer_type, operands);
  if (source.non_uniform) module_[draft].attributes.bits |= ir::Attributes::kNonUniform;
  const Id chain = out_.Add(draft);
  out_.Note(PassRule::kReadInPlace, chain);
  return Convert(out_, out_.Make(Op::OpLoad, part, {chain}), type);
}

}  // namespace spvfold::simplify
