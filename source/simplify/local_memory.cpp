#include "simplify/local_memory.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "support/limits.h"

namespace spvfold::simplify {

using ir::Attributes;
using ir::Id;
using ir::Node;
using rules::PassRule;

namespace {

constexpr uint32_t kFunctionStorage = static_cast<uint32_t>(StorageClass::Function);

}  // namespace

LocalMemory::LocalMemory(rules::Builder& builder, Environment& environment,
                         const AccessLog& accesses, const Facts& facts, ir::Substitution& map,
                         uint64_t& steps)
    : out_(builder),
      module_(builder.module()),
      environment_(environment),
      accesses_(accesses),
      facts_(facts),
      map_(map),
      steps_(steps),
      variables_(facts.roots.size()) {
  const bool affordable = uint64_t{facts.private_end} * facts.calls.order.size() <= kMaxPrivateWork;
  for (RootId root = 1; root < facts.private_end; ++root) {
    if (module_[facts.roots[root].node].has(Node::kOwnOutput) && !facts.roots[root].loaded)
      continue;
    Track(root, facts.roots[root].node);
    if (!affordable) variables_[root].leaves = 0;
    if (IsTracked(root))
      AddSlots(variables_[root].type, module_[variables_[root].node].attributes, false);
  }
  privates_.assign(variables_.begin(), variables_.begin() + (affordable ? facts.private_end : 0));
}

// The constant that is the only thing ever written to the variable. A load before that write may
// give anything, so it may give the constant too.
Id LocalMemory::OnlyValue(RootId root) const {
  const analysis::RootFacts& facts = facts_.roots[root];
  if (facts.writes != 1 || !module_[facts.whole_value].has(Node::kGlobal)) return {};
  const Id value = module_.canonical(facts.whole_value);
  const bool fits = module_[value].type == module_.type_of(facts.node).element;
  return fits && module_[value].has(Node::kConstant) ? value : Id{};
}

void LocalMemory::Track(RootId root, Id node) {
  root_of_[node] = root;
  Variable& variable = variables_[root];
  variable = {.node = node, .type = module_.type_of(node).element};
  if (facts_.roots[root].escapes || !out_.Enabled(PassRule::kPromote)) return;
  variable.constant = OnlyValue(root);
  const uint32_t leaves = module_.type(variable.type).leaves;
  const bool affordable = leaves <= kSmallLeaves || steps_ < kBaseSteps;
  if (variable.constant || leaves > kMaxLeaves || environment_.size() > kMaxSlots || !affordable)
    return;
  variable.first_slot = environment_.size();
  variable.leaves = leaves;
  variable.aggregate = module_.type(variable.type).aggregate();
  steps_ += leaves;
}

void LocalMemory::AddSlots(Id type_id, Attributes attributes, bool undefined) {
  const ir::Type& type = module_.type(type_id);
  if (!type.aggregate()) {
    const bool may_relax = type.numeric && type.shape.width == 32;
    const unsigned kept = Attributes::kFeedsInvariant | (may_relax ? Attributes::kRelaxed : 0);
    return environment_.AddSlot(undefined ? Undef(module_, type_id) : Id{}, attributes.only(kept));
  }
  const uint32_t count = type.count;
  for (uint32_t i = 0; i < count; ++i)
    AddSlots(PartType(module_, type_id, i), attributes, undefined);
}

void LocalMemory::BeginFunction(bool entry_point) {
  tables_.clear();
  table_loads_.clear();
  std::copy(privates_.begin(), privates_.end(), variables_.begin());
  if (!entry_point) return;
  for (RootId root = 1; root < privates_.size(); ++root) {
    const Variable& variable = variables_[root];
    if (!IsTracked(root)) continue;
    const Id initializer = module_.canonical(module_.operand(variable.node, 0));
    // The parts of any other initializer would take instructions.
    if (initializer && !module_[initializer].has(Node::kConstant) &&
        module_.type(variable.type).aggregate()) {
      continue;
    }
    Scatter(initializer ? initializer : Undef(module_, variable.type), variable.type,
            variable.first_slot);
  }
}

std::vector<Id> LocalMemory::TakeVariables() { return std::exchange(declared_, {}); }

Id LocalMemory::Table(Id constant, Id origin) {
  Id& table = tables_[constant];
  if (table) return table;
  table = out_.DraftVariable(module_[constant].type, constant);
  module_[table].flags |= Node::kReadOnly;
  out_.Derive(table, origin);
  declared_.push_back(table);
  return table;
}

void LocalMemory::Declare(Id variable, bool inlined) {
  const RootId root = facts_.root_of.Get(variable);
  // An untyped variable's first operand is its type.
  const bool typed = module_[variable].op == Op::OpVariable;
  const Id initializer = typed ? module_.canonical(module_.operand(variable, 0)) : Id{};
  const Id constant = root != 0 && !facts_.roots[root].escapes ? OnlyValue(root) : Id{};
  const Id pointee = module_.type_of(variable).element;
  // The variable's own pointer type must be the table's, or calls and copies would not match.
  const bool is_table =
      constant && out_.Enabled(PassRule::kConstantTable) && module_.type(pointee).count != 0 &&
      !module_[variable].attributes.has(Attributes::kPinned) &&
      PointerType(module_, StorageClass::Function, pointee) == module_[variable].type;
  Id node;
  if (is_table) {
    node = Table(constant, variable);
  } else {
    node = module_.Copy(variable, [&](Id operand) { return map_(operand); });
    module_[node].flags = module_[variable].flags;
    declared_.push_back(node);
  }
  map_.Bind(variable, node);
  if (root != 0) {
    Track(root, node);
    if (IsTracked(root)) AddSlots(pointee, module_[variable].attributes, true);
  }
  if (!initializer || is_table) return;
  if (module_[initializer].type == pointee) Store(node, initializer);
  if (!inlined) return;
  // An inlined variable is initialized again at every call.
  out_.Become(node, Op::OpVariable, {}, std::span(&kFunctionStorage, 1));
  out_.Append(module_.Add(Op::OpStore, {}, {node, initializer}));
}

LocalMemory::Contents LocalMemory::ContentsOf(Id pointer) const {
  const Variable& variable = variables_[root_of_.Get(pointer)];
  if (variable.node != pointer) return {};
  const bool followed = variable.leaves <= kSmallLeaves &&
                        variable.first_slot + variable.leaves <= environment_.size();
  return {variable.constant, variable.first_slot, followed ? variable.leaves : 0};
}

bool LocalMemory::IsTracked(RootId root) const { return variables_[root].leaves != 0; }

bool LocalMemory::Locate(Id pointer, Place& place) const {
  // The indices gather at the end of the array, last first.
  place.size = place.next = static_cast<uint32_t>(place.indices.size());
  bool complete = true;
  for (int links = 0; module_[pointer].op != Op::OpVariable; ++links) {
    const Node& node = module_[pointer];
    if ((!ir::IsAccessChain(node.op) && node.op != Op::OpCopyObject) || links == 256) return false;
    complete &= node.id_count <= place.next;
    for (uint32_t i = node.id_count; complete && i-- > 1;) {
      place.indices[--place.next] = module_.operand(pointer, i);
    }
    pointer = module_.operand(pointer, 0);
  }
  place.root = RootOf(pointer);
  const Variable& variable = variables_[place.root];
  place.type = variable.type;
  place.slot = variable.first_slot;
  if (!complete) place.indices[place.next = 0] = {};
  if (variable.constant) return true;
  if (!IsTracked(place.root) || place.slot + variable.leaves > environment_.size()) return false;

  for (; place.next < place.size && module_.type(place.type).aggregate(); ++place.next) {
    const uint64_t index = IndexValue(module_, place.indices[place.next]).value_or(UINT64_MAX);
    if (index >= module_.type(place.type).count) break;
    place.slot += LeavesBefore(module_, place.type, index);
    place.type = PartType(module_, place.type, index);
  }
  return true;
}

Id LocalMemory::Assemble(Id type, uint32_t slot) {
  if (!module_.type(type).aggregate()) return environment_.Get(slot);
  std::vector<Id> parts(module_.type(type).count);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    parts[i] = Assemble(PartType(module_, type, i), slot + LeavesBefore(module_, type, i));
  }
  return out_.Make(Op::OpCompositeConstruct, type, parts);
}

void LocalMemory::Scatter(Id value, Id type, uint32_t slot) {
  if (!module_.type(type).aggregate()) {
    return environment_.Set(slot, module_[value].type == type ? value : Id{});
  }
  const uint32_t count = module_.type(type).count;
  steps_ += count;
  for (uint32_t i = 0; i < count; ++i) {
    Id part = module_[value].has(Node::kGlobal) ? ConstantPart(module_, value, i) : Id{};
    if (!part) part = out_.Make(Op::OpCompositeExtract, PartType(module_, type, i), {value}, {i});
    Scatter(part, PartType(module_, type, i), slot + LeavesBefore(module_, type, i));
  }
}

Id LocalMemory::ExtractPath(Id value, std::span<const Id> indices, Id type) {
  for (const Id index : indices) {
    const ir::Type& whole = module_.type_of(value);
    const std::optional<uint64_t> known = IndexValue(module_, index);
    if (known && *known < whole.count) {
      value = out_.Extract(value, static_cast<uint32_t>(*known));
    } else if (!known && whole.kind == ir::Type::Kind::kVector) {
      value = out_.Make(Op::OpVectorExtractDynamic, whole.element, {value, index});
    } else {
      return {};
    }
  }
  return module_[value].type == type ? value : Id{};
}

Id LocalMemory::InsertPath(Id whole, std::span<const Id> indices, Id value) {
  const Id type = module_[whole].type;
  if (!module_.type(type).numeric || indices.size() > 2) return {};
  uint32_t path[2];
  Id part = type;
  for (size_t i = 0; i < indices.size(); ++i) {
    const std::optional<uint64_t> known = IndexValue(module_, indices[i]);
    if (!known && module_.type(type).kind == ir::Type::Kind::kVector) {
      return out_.Make(Op::OpVectorInsertDynamic, type, {whole, value, indices[i]});
    }
    part = known ? PartType(module_, part, *known) : Id{};
    if (!part) return {};
    path[i] = static_cast<uint32_t>(*known);
  }
  const Id operands[2] = {value, whole};
  return out_.Make(Op::OpCompositeInsert, type, operands, std::span(path, indices.size()));
}

// An array that was filled with constants is read from a table, so that the filling can go.
Id LocalMemory::LoadFromTable(const Place& place, Id pointer, Id type) {
  if (variables_[place.root].stays) return {};
  const uint32_t leaves = module_.type(place.type).leaves;
  if (!out_.Enabled(PassRule::kConstantTable) || steps_ > kBaseSteps) return {};
  for (uint32_t i = 0; i < leaves; ++i, ++steps_) {
    if (!module_[environment_.Get(place.slot + i)].has(Node::kConstant)) return {};
  }
  const Id constant = Assemble(place.type, place.slot);
  if (!module_[constant].has(Node::kConstant) || !place.rest()[0]) return {};
  std::vector<Id> operands = {Table(constant, variables_[place.root].node)};
  operands.insert(operands.end(), place.rest().begin(), place.rest().end());
  const Id chain =
      out_.Make(Op::OpAccessChain, PointerType(module_, StorageClass::Function, type), operands);
  out_.Note(PassRule::kConstantTable, chain);
  const uint32_t before = out_.position();
  const Id load = out_.Make(Op::OpLoad, type, {chain});
  if (out_.position() != before)
    table_loads_[variables_[place.root].node].emplace_back(load, pointer);
  return load;
}

// A variable that stays in memory needs no table beside it.
void LocalMemory::Stay(RootId root) {
  if (std::exchange(variables_[root].stays, true)) return;
  const auto found = table_loads_.find(variables_[root].node);
  if (found == table_loads_.end()) return;
  for (const auto& [load, pointer] : found->second) module_.set_operand(load, 0, pointer);
}

Id LocalMemory::Load(Id pointer, Id type) {
  Place place;
  if (!Locate(pointer, place)) return {};
  if (const Id constant = variables_[place.root].constant)
    return ExtractPath(constant, place.rest(), type);
  if (!module_.type(place.type).aggregate()) {
    const Id leaf = environment_.Get(place.slot);
    return leaf ? ExtractPath(leaf, place.rest(), type) : Id{};
  }
  if (!place.rest().empty()) {
    const Id constant = LoadFromTable(place, pointer, type);
    return constant ? constant : LoadFromSource(place, type);
  }

  const uint32_t leaves = module_.type(place.type).leaves;
  if (place.type != type || (leaves > kSmallLeaves && steps_ > kBaseSteps)) return {};
  for (uint32_t i = 0; i < leaves; ++i, ++steps_) {
    const Id leaf = environment_.Get(place.slot + i);
    if (!leaf || (leaves > kSmallLeaves && !module_[leaf].has(Node::kConstant) && !IsCopied(leaf)))
      return {};
  }
  return Assemble(type, place.slot);
}

void LocalMemory::Loaded(Id pointer, Id value) {
  Stay(RootOf(pointer));
  Place place;
  if (Locate(pointer, place) && IsTracked(place.root) && place.rest().empty() &&
      !module_.type(place.type).aggregate()) {
    Scatter(value, place.type, place.slot);
  }
}

bool LocalMemory::Store(Id pointer, Id value) {
  // A table has its value from the start.
  if (module_[pointer].has(Node::kReadOnly) && module_[pointer].has(Node::kLocalMemory))
    return false;
  Place place;
  if (!Locate(pointer, place) || !IsTracked(place.root)) return true;
  const uint32_t leaves = module_.type(place.type).leaves;
  const bool affordable =
      leaves <= kSmallLeaves ||
      ((module_[value].has(Node::kConstant) || IsCopied(value)) && steps_ < kBaseSteps);
  if (place.rest().empty() && affordable) {
    Scatter(value, place.type, place.slot);
  } else if (!module_.type(place.type).aggregate()) {
    environment_.Set(place.slot, InsertPath(environment_.Get(place.slot), place.rest(), value));
  } else {
    ClobberSlots(place.root, place.slot, leaves);
  }
  return true;
}

void LocalMemory::ClobberSlots(RootId root, uint32_t first, uint32_t count) {
  if (count > kSmallLeaves || first + count > environment_.size()) {
    variables_[root].leaves = 0;
    return;
  }
  for (uint32_t slot = first; slot < first + count; ++slot) environment_.Set(slot, {});
}

void LocalMemory::Clobber(RootId root) {
  ClobberSlots(root, variables_[root].first_slot, variables_[root].leaves);
}

// Visits each tracked variable once. A parameter stands for the variable that it points into.
template <typename Visit>
void LocalMemory::ForEachWritten(std::span<const RootId> writes, Visit visit) {
  if (environment_.given_up()) return;
  ++stamp_;
  const auto once = [&](RootId root) {
    if (IsTracked(root) && std::exchange(variables_[root].stamp, stamp_) != stamp_) visit(root);
  };
  bool all_privates = false;
  for (const RootId root : writes) {
    all_privates |= root == Facts::kAllPrivates;
    const Id node = facts_.roots[root].node;
    once(module_[node].op == Op::OpFunctionParameter ? RootOf(map_(node)) : root);
  }
  if (all_privates) environment_.Spend(privates_.size());
  for (RootId root = 1; all_privates && root < privates_.size(); ++root) once(root);
}

void LocalMemory::Clobber(std::span<const RootId> writes) {
  ForEachWritten(writes, [&](RootId root) { Clobber(root); });
}

void LocalMemory::ListCarried(std::span<const RootId> writes, std::vector<Carried>& carried) {
  ForEachWritten(writes, [&](RootId root) {
    const Variable& variable = variables_[root];
    const uint32_t end = variable.first_slot + variable.leaves;
    if (variable.leaves > kSmallLeaves || end > environment_.size()) return Clobber(root);
    for (uint32_t slot = variable.first_slot; slot < end; ++slot) {
      if (environment_.Get(slot)) carried.push_back({root, slot, {}});
    }
  });
}

Id LocalMemory::Current(const Carried& leaf) const {
  return IsTracked(leaf.root) ? environment_.Get(leaf.slot) : Id{};
}

void LocalMemory::LoadInstead(const Carried& leaf, std::vector<Id>& instructions) {
  const Variable& variable = variables_[leaf.root];
  std::vector<Id> operands = {variable.node};
  Id type = variable.type;
  for (const uint32_t index : LeafPath(module_, type, leaf.slot - variable.first_slot)) {
    type = PartType(module_, type, index);
    operands.push_back(IndexConstant(module_, index));
  }
  Id pointer = variable.node;
  if (operands.size() > 1) {
    const Id pointer_type = PointerType(module_, module_.type_of(variable.node).storage, type);
    instructions.push_back(pointer = module_.Add(Op::OpAccessChain, pointer_type, operands));
  }
  out_.Become(leaf.phi, Op::OpLoad, std::span(&pointer, 1));
  instructions.push_back(leaf.phi);
}

}  // namespace spvfold::simplify
