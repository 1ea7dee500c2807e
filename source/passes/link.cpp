#include "passes/link.h"

#include <cmath>
#include <set>

#include "algebra/algebra.h"
#include "analysis/interface.h"
#include "analysis/lanes.h"
#include "grammar/families.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::passes {
namespace {

using enum Op;
using analysis::InterfaceLane;
using analysis::InterfacePart;
using ir::Id;
using rules::PassRule;

// One store to one lane. Two lanes with the same list of these always hold the same value.
struct Write {
  uint32_t run = 0;  // Stores of one run happen together or not at all.
  Id vertex;
  Id value;  // With `lane`, where it was computed. None if that is not known.
  int lane = 0;

  auto key() const { return std::tie(run, vertex, value, lane); }
  bool operator<(const Write& other) const { return key() < other.key(); }
};

struct Traffic {
  const InterfaceLane* lane = nullptr;
  bool touched = false;  // Its variable is used.
  bool read = false;
  bool pinned = false;  // Some access cannot be rewritten lane by lane.
  std::vector<Write> writes;
};

// One stage's side of the boundary.
class Side {
 public:
  Side(const Neighbour& stage, StorageClass storage)
      : builder_(stage.builder),
        module_(builder_.module()),
        storage_(storage),
        interface_(module_, stage.model, storage) {
    for (const auto& [variable, lanes] : interface_.variables()) {
      const bool initialized = module_[variable].id_count != 0;
      for (const InterfaceLane& lane : lanes) {
        overlaps_ |=
            !traffic
                 .emplace(lane.key,
                          Traffic{.lane = &lane, .read = lane.captured, .pinned = initialized})
                 .second;
      }
    }
    if (understood()) Scan();
  }

  bool understood() const { return interface_.understood() && !overlaps_; }
  const ir::Module& module() const { return module_; }
  bool Enabled(PassRule rule) const { return builder_.Enabled(rule); }

  // Removes each store, or each lane of one, that `keep` does not hold.
  void DropStores(const std::set<uint32_t>& keep) {
    ir::SideTable<bool> dropped;
    Edit(OpStore, [&](Id store, const InterfacePart& part) {
      const auto kept = [&](const InterfaceLane& lane) { return keep.contains(lane.key); };
      // A value of a type that may only be stored cannot be taken apart.
      const bool splits = part.exact && !module_.type_of(module_.operand(store, 1)).storage_only;
      if (std::ranges::all_of(part.lanes, kept) ||
          (!splits && std::ranges::any_of(part.lanes, kept)))
        return;
      if (splits) StoreParts(store, part.lanes, Depth(store, part), Depth(store, part), keep);
      dropped[store] = true;
      Changed(PassRule::kLinkUnread, store);
    });
    ForEachFunction([&](const ir::Function& function) {
      ForEachRegion(module_, function.body, [&](ir::RegionId region) {
        builder_.Filter(module_[region].nodes, [&](Id id) { return !dropped.Get(id); });
      });
    });
  }

  struct Replacement {
    std::optional<uint64_t> bits;
    const InterfaceLane* twin = nullptr;
    std::vector<Id> chain;
  };

  void ReplaceLoads(const std::map<uint32_t, Replacement>& replacements) {
    Edit(OpLoad, [&](Id load, const InterfacePart& part) {
      const auto replaced = [&](const InterfaceLane& lane) {
        return replacements.contains(lane.key);
      };
      if (std::ranges::none_of(part.lanes, replaced)) return;
      const size_t depth = Depth(load, part);
      const Id type = module_[load].type;
      Id value = Insert(load, OpLoad, type, {module_.operand(load, 0)});
      for (const InterfaceLane& lane : part.lanes) {
        if (!replaced(lane)) continue;
        const auto& [bits, twin, chain] = replacements.at(lane.key);
        const auto pointer = [&, other = twin, &path = chain] {
          if (other != nullptr) return PointerTo(load, *other, part.vertex, other->path.size());
          const StorageClass storage = module_.type_of(path[0]).storage;
          return Insert(load, OpAccessChain, PointerType(module_, storage, lane.type), path);
        };
        const Id scalar = bits ? SplatConstant(module_, lane.type, *bits)
                               : Insert(load, OpLoad, lane.type, {pointer()});
        value = depth == lane.path.size() ? scalar
                                          : Insert(load, OpCompositeInsert, type, {scalar, value},
                                                   std::span(lane.path).subspan(depth));
        Changed(bits              ? PassRule::kLinkConstant
                : twin != nullptr ? PassRule::kLinkEqual
                                  : PassRule::kLinkUniform,
                load);
      }
      builder_.Replace(load, value);
    });
  }

  // Lets each variable go, once it is unused, unless `needed` accepts one of its lanes.
  template <typename Needed>
  void Dispense(const Needed& needed) {
    for (const auto& [variable, lanes] : interface_.variables()) {
      if (std::ranges::any_of(lanes, needed) || std::ranges::count(module_.pinned, variable) != 0)
        continue;
      if (!traffic[lanes[0].key].touched && !module_[variable].has(ir::Node::kDispensable))
        builder_.Note(PassRule::kLinkUnread, variable);
      module_[variable].flags |= ir::Node::kDispensable;
    }
  }

  // Whether the written module will have the lane.
  bool Keeps(uint32_t key) const {
    const auto own = traffic.find(key);
    return own != traffic.end() && (own->second.touched || !module_[own->second.lane->variable].has(
                                                               ir::Node::kDispensable));
  }

  std::map<uint32_t, Traffic> traffic;  // By key.

 private:
  template <typename Visit>
  void ForEachFunction(const Visit& visit) {
    for (const ir::Function& function : module_.functions) {
      if (function.live && function.body) visit(function);
    }
  }

  void Scan() {
    const ir::SideTable<uint32_t> read = algebra::ReadLanesOfLoads(builder_);
    uint32_t run = 0;
    ForEachFunction([&](const ir::Function& function) {
      ForEachNode(module_, function.body, [&](Id id) {
        const Op op = module_[id].op;
        if (op != OpStore && (op == OpLabel || ir::IsConstruct(op) || !IsRemovable(module_, id)))
          ++run;
        for (uint32_t i = 0; i < module_[id].id_count && !ir::IsAccessChain(op); ++i) {
          const InterfacePart part = interface_.PartOf(module_.operand(id, i));
          if (!part.lanes.empty()) Record(id, i == 0 && IsRewritable(id), part, read.Get(id), run);
        }
      });
    });
  }

  bool IsRewritable(Id id) const {
    return (module_[id].op == OpLoad || module_[id].op == OpStore) && IsPlainAccess(module_, id);
  }

  void Record(Id id, bool plain, const InterfacePart& part, uint32_t read_lanes, uint32_t run) {
    for (const InterfaceLane& lane : interface_.variables().at(part.lanes[0].variable))
      traffic[lane.key].touched = true;
    const bool stores = plain && module_[id].op == OpStore;
    const bool by_lane = plain && part.exact && module_.type_of(id).numeric;
    const bool whole = !stores && module_.type_of(id).storage_only;
    for (size_t i = 0; i < part.lanes.size(); ++i) {
      Traffic& own = traffic[part.lanes[i].key];
      own.read |= !stores && (!by_lane || (read_lanes >> i & 1) != 0);
      own.pinned |= !plain || !part.exact || whole;
      if (!stores || !part.exact) continue;
      const analysis::OperandLane source =
          Trace(module_.operand(id, 1), std::span(part.lanes[i].path).subspan(Depth(id, part)));
      own.writes.push_back({run, part.vertex, source.node, source.index});
    }
  }

  // Where one scalar of a value was computed.
  analysis::OperandLane Trace(Id value, std::span<const uint32_t> path) {
    for (; value && module_.type_of(value).aggregate(); path = path.subspan(1)) {
      value = module_[value].has(ir::Node::kConstant)     ? ConstantPart(module_, value, path[0])
              : module_[value].op == OpCompositeConstruct ? module_.operand(value, path[0])
                                                          : Id{};
    }
    analysis::OperandLane source{value};
    for (const uint32_t index : path)
      source.index = source.index * module_.type_of(value).shape.rows + static_cast<int>(index);
    const auto is_move = [&](Id id) {
      return grammar::kLaneMoves.Has(module_[id].op) &&
             module_.type_of(module_.operand(id, 0)).numeric;
    };
    while (source.node && is_move(source.node))
      source = analysis::LaneSource({module_, source.node}, source.index);
    return source;
  }

  // The steps of a lane's path that the pointer of an exact load or store takes.
  size_t Depth(Id access, const InterfacePart& part) const {
    size_t steps = 0;
    for (Id id = module_.operand(access, 0); ir::IsAccessChain(module_[id].op);
         id = module_.operand(id, 0))
      steps += module_[id].id_count - 1;
    return steps - (part.vertex ? 1 : 0);
  }

  template <typename Change>
  void Edit(Op op, const Change& change) {
    ForEachFunction([&](const ir::Function& function) {
      builder_.BeginFunction(function.controls);
      ForEachNode(module_, function.body, [&](Id id) {
        if (module_[id].op != op || !IsRewritable(id)) return;
        builder_.Replacing(id);
        const InterfacePart part = interface_.PartOf(module_.operand(id, 0));
        if (!part.lanes.empty()) change(id, part);
      });
      builder_.Commit(function);
    });
  }

  void Changed(PassRule rule, Id id) {
    builder_.Note(rule, id);
    module_.changes |= ir::Changed::kFlow;
  }

  Id Insert(Id anchor, Op op, Id type, const std::vector<Id>& ids,
            std::span<const uint32_t> literals = {}) {
    return builder_.InsertBefore(anchor, builder_.Draft(op, type, ids, literals));
  }

  // To what the first `depth` steps of the lane's path lead to.
  Id PointerTo(Id anchor, const InterfaceLane& lane, Id vertex, size_t depth) {
    std::vector<Id> chain = {lane.variable};
    Id type = module_.type_of(lane.variable).element;
    if (vertex) {
      chain.push_back(vertex);
      type = module_.type(type).element;
    }
    for (const uint32_t index : std::span(lane.path).first(depth)) {
      chain.push_back(IndexConstant(module_, index));
      type = PartType(module_, type, index);
    }
    return chain.size() == 1
               ? chain[0]
               : Insert(anchor, OpAccessChain, PointerType(module_, storage_, type), chain);
  }

  // The lanes share the first `depth` steps of their paths, and the store's pointer takes `base`.
  void StoreParts(Id store, std::span<const InterfaceLane> lanes, size_t base, size_t depth,
                  const std::set<uint32_t>& keep) {
    if (std::ranges::all_of(lanes,
                            [&](const InterfaceLane& lane) { return keep.contains(lane.key); })) {
      const Id pointer =
          PointerTo(store, lanes[0], interface_.PartOf(module_.operand(store, 0)).vertex, depth);
      const Id part =
          Insert(store, OpCompositeExtract, module_.type_of(pointer).element,
                 {module_.operand(store, 1)}, std::span(lanes[0].path).subspan(base, depth - base));
      Insert(store, OpStore, {}, {pointer, part});
      return;
    }
    while (!lanes.empty() && depth < lanes[0].path.size()) {
      const size_t count = std::ranges::count(
          lanes, lanes[0].path[depth], [&](const InterfaceLane& lane) { return lane.path[depth]; });
      StoreParts(store, lanes.first(count), base, depth + 1, keep);
      lanes = lanes.subspan(count);
    }
  }

  rules::Builder& builder_;
  ir::Module& module_;
  StorageClass storage_;
  analysis::Interface interface_;
  bool overlaps_ = false;
};

std::string Describe(const ir::Module& module, const InterfaceLane& lane) {
  const eval::Shape shape = module.type(lane.type).shape;
  const std::string rate = (lane.qualifiers & InterfaceLane::kPatch) != 0 ? " for each patch"
                           : (lane.qualifiers & InterfaceLane::kPerPrimitive) != 0
                               ? " for each primitive"
                               : "";
  return "a " + std::to_string(shape.width) +
         (shape.kind == eval::Kind::kFloat ? "-bit float" : "-bit integer") + rate;
}

Status CheckFit(const Side& out, const Side& in) {
  for (const auto& [key, traffic] : in.traffic) {
    if (!traffic.touched) continue;
    const auto source = out.traffic.find(key);
    const std::string wanted = Describe(in.module(), *traffic.lane);
    const std::string given =
        source == out.traffic.end() ? "no output" : Describe(out.module(), *source->second.lane);
    if (wanted == given) continue;
    std::string message = "location " + std::to_string(key / 4) + ", component " +
                          std::to_string(key % 4) + ": the input is " + wanted;
    return Status::Error(message.append(", but the stage before has " + given + " there"));
  }
  return {};
}

// Interpolating between equal values gives that value, unless it is infinite.
std::optional<uint64_t> ConstantOf(const ir::Module& module, const Traffic& traffic) {
  std::optional<uint64_t> bits;
  for (const Write& write : traffic.writes) {
    eval::Value value;
    if (!ReadConstant(module, write.value, value) ||
        bits.value_or(value.lanes[write.lane]) != value.lanes[write.lane])
      return std::nullopt;
    bits = value.lanes[write.lane];
    if (value.shape.kind == eval::Kind::kFloat &&
        !std::isfinite(eval::ToDouble(*bits, value.shape.width)))
      return std::nullopt;
  }
  return bits;
}

// An invariant result must be computed alike in pipelines that feed it in other ways.
bool MayReplaceInputs(const Neighbour& consumer) {
  return !consumer.builder.module().has_strict || consumer.model == ExecutionModel::Fragment;
}

std::map<uint32_t, Side::Replacement> FindReplacements(const Side& out, const Side& in) {
  // Of equal lanes, the one stays whose location is fullest, so that others may go whole.
  std::map<uint32_t, int> used;
  std::vector<const Traffic*> candidates;
  for (const auto& [key, traffic] : in.traffic) {
    used[key / 4] += traffic.read ? 1 : 0;
    if (traffic.touched && traffic.read && !out.traffic.at(key).pinned &&
        !in.module().type(traffic.lane->type).storage_only)
      candidates.push_back(&traffic);
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](const Traffic* traffic) { return used[traffic->lane->location()]; });

  std::map<uint32_t, Side::Replacement> replacements;
  std::map<std::tuple<std::vector<Write>, uint32_t, uint32_t, Id, uint32_t>, const InterfaceLane*>
      firsts;
  for (const Traffic* const traffic : candidates) {
    const InterfaceLane& lane = *traffic->lane;
    const Traffic& source = out.traffic.at(lane.key);
    if (const std::optional<uint64_t> bits = ConstantOf(out.module(), source)) {
      if (!traffic->pinned && in.Enabled(PassRule::kLinkConstant))
        replacements[lane.key].bits = bits;
    } else if (!source.writes.empty() && std::ranges::all_of(source.writes, [](const Write& write) {
                 return !!write.value;
               })) {
      const ir::Type& whole = in.module().type(in.module().type_of(lane.variable).element);
      const uint32_t vertices = lane.per_vertex ? whole.count : 0;
      const InterfaceLane* const first = firsts
                                             .try_emplace({source.writes, source.lane->qualifiers,
                                                           lane.qualifiers, lane.type, vertices},
                                                          &lane)
                                             .first->second;
      if (first != &lane && !traffic->pinned && in.Enabled(PassRule::kLinkEqual))
        replacements[lane.key].twin = first;
    }
  }
  return replacements;
}

}  // namespace

std::vector<SteadyLane> FindSteadyLanes(const Neighbour& producer, const Neighbour& consumer) {
  const Side out(producer, StorageClass::Output);
  const Side in(consumer, StorageClass::Input);
  if (!out.understood() || !in.understood() || !CheckFit(out, in).ok() ||
      !in.Enabled(PassRule::kLinkUniform) || !MayReplaceInputs(consumer))
    return {};
  std::vector<SteadyLane> steady;
  for (const auto& [key, traffic] : in.traffic) {
    if (!traffic.touched || !traffic.read || traffic.pinned) continue;
    const Traffic& source = out.traffic.at(key);
    const auto is_first = [&](const Write& write) {
      return write.value && write.value == source.writes[0].value &&
             write.lane == source.writes[0].lane;
    };
    if (!source.pinned && !source.writes.empty() && std::ranges::all_of(source.writes, is_first))
      steady.push_back({key, traffic.lane->type, source.writes[0].value, source.writes[0].lane});
  }
  return steady;
}

void ReadInstead(const Neighbour& consumer, const std::map<uint32_t, std::vector<Id>>& chains) {
  std::map<uint32_t, Side::Replacement> replacements;
  for (const auto& [key, chain] : chains) replacements[key].chain = chain;
  Side(consumer, StorageClass::Input).ReplaceLoads(replacements);
}

void TakeFeeds(const Neighbour& producer, const Neighbour& consumer) {
  ir::Module& module = producer.builder.module();
  const ir::Module& next = consumer.builder.module();
  const analysis::Interface outputs(module, producer.model, StorageClass::Output);
  const analysis::Interface inputs(next, consumer.model, StorageClass::Input);
  std::map<uint32_t, uint8_t> feeds;  // By key.
  for (const auto& [variable, lanes] : inputs.variables()) {
    for (const InterfaceLane& lane : lanes) feeds[lane.key] = next[variable].attributes.feeds;
  }
  for (const auto& [variable, lanes] : outputs.variables()) {
    for (const InterfaceLane& lane : lanes) module[variable].attributes.feeds |= feeds[lane.key];
  }
}

Linked Link(const Neighbour& producer, const Neighbour& consumer) {
  Side out(producer, StorageClass::Output);
  Side in(consumer, StorageClass::Input);
  if (!out.understood() || !in.understood()) return {.understood = false};
  if (Status status = CheckFit(out, in); !status.ok()) return {status};

  if (MayReplaceInputs(consumer)) in.ReplaceLoads(FindReplacements(out, in));
  if (!out.Enabled(PassRule::kLinkUnread)) return {};

  std::set<uint32_t> keep;
  for (const Side* side : {&out, &in}) {
    for (const auto& [key, traffic] : side->traffic) {
      if (traffic.read) keep.insert(key);
    }
  }
  out.DropStores(keep);
  // To list such an input is to ask for shading at each sample.
  in.Dispense([&](const InterfaceLane& lane) {
    return consumer.model == ExecutionModel::Fragment &&
           (lane.qualifiers & InterfaceLane::kSample) != 0;
  });
  out.Dispense([&](const InterfaceLane& lane) { return lane.captured || in.Keeps(lane.key); });
  return {};
}

}  // namespace spvfold::passes
