// A SPIR-V module as flat arenas.
//
// A structured function is a tree of regions. A region is a list of nodes that ends in a
// terminator, an Exit, or a construct that never completes. An Exit names the label that it goes
// to; a label owns the phis there. A value may be used wherever its definition dominates.
//
// Arenas only grow. Never keep a reference or span across an insertion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "eval/value.h"
#include "ir/changes.h"
#include "ir/debug_info.h"
#include "ir/float_controls.h"
#include "ir/node.h"
#include "ir/side_table.h"
#include "ir/value_table.h"
#include "support/arena.h"

namespace spvfold::ir {

inline constexpr uint32_t kMaxNesting = 1023;

struct Type {
  enum class Kind : uint8_t {
    kOther,
    kVoid,
    kScalar,
    kVector,
    kMatrix,
    kArray,
    kStruct,
    kPointer,
    kHandle,       // An image, a sampler or both.
    kCooperative,  // A cooperative matrix.
  };

  Kind kind = Kind::kOther;
  bool numeric = false;        // A scalar, vector or matrix that `shape` describes.
  bool storage_only = false;   // Holds a narrow type that may only be loaded, stored and converted.
  bool has_volatile = false;   // Some member is Volatile.
  bool has_ordered = false;    // Some member is that, or Coherent, or the like.
  bool has_reference = false;  // Is or holds a pointer to PhysicalStorageBuffer.
  bool is_signed = false;
  uint8_t depth = 0;  // Of nested arrays and structs.
  eval::Shape shape;
  StorageClass storage = StorageClass::Function;
  uint32_t count = 0;  // Parts of a composite; 0 if not known.
  Id element;          // Of a vector, matrix or array; what a pointer points to.

  // Arrays and structs flatten into leaves, each of which can pass through a phi. 0 if some cannot.
  uint32_t leaves = 0;
  uint32_t first_member = 0;  // Into Module::member_leaves.
  Id undef;

  bool aggregate() const { return kind == Kind::kArray || kind == Kind::kStruct; }
  bool is(eval::Kind lane) const { return numeric && shape.kind == lane; }
};

// A stretch of Module::order.
struct Range {
  uint32_t begin = 0;
  uint32_t size = 0;
};

struct Label {
  Range phis;
  uint32_t edges = 0;
};

struct Region {
  Range nodes;
  // Of a loop's two regions, and of a case that another falls into. At a loop's header and at a
  // case, edge 0 comes from the construct itself.
  LabelId entry;
};

// The leading literals of If, Switch, Loop and Scope.
//
//   If      id: condition. Regions: then, else. Only the last node of each may exit to `merge`.
//   Switch  id: selector. A region for each target. More literals: see SwitchCase.
//   Loop    Regions: body, continuing. Only the last node of the latter may exit to the header.
//   Scope   One region that runs once, and that any depth may leave.
//
// The words of the merge instruction's control operand follow.
struct Construct {
  static constexpr uint32_t kLiterals = 3;

  LabelId merge;
  RegionId first_region;
  uint32_t region_count = 0;

  RegionId region(uint32_t i) const { return {first_region.index + i}; }
};

// After its control word a Switch has the default's region number, and then these.
struct SwitchCase {
  static constexpr uint32_t kDefaultLiteral = Construct::kLiterals + 1;
  static constexpr uint32_t kLiterals = 3;

  uint64_t value = 0;
  uint32_t region = 0;
};

struct Exit {
  LabelId label;
  uint32_t edge = 0;
};

struct Function {
  Id node;  // Its OpFunction.
  std::vector<Id> parameters;
  std::vector<Id> variables;
  RegionId body;  // None for an import.
  // If not, the body is the input's blocks as they stand, with their labels, phis and branches.
  bool structured = false;
  bool live = true;
  bool sealed = false;     // See Limit::kSealsFunction.
  bool calls = true;       // False only if it is known to name no function.
  FloatControls controls;  // As the last walk found them.
};

// Where a node of the input stood.
struct Source {
  uint32_t result = 0;      // Its id.
  uint32_t offset = 0;      // Its first word.
  Id line;                  // The OpLine in force.
  uint32_t annotation = 0;  // First of a list in Module::annotations; 0 for none.
};

// A name or decoration, left in the input's words.
struct Annotation {
  static constexpr uint32_t kOwnMember = ~0U;

  Id target;  // None once it has been dropped.
  uint32_t offset = 0;
  uint32_t group_member = kOwnMember;  // The member that OpGroupMemberDecorate applied it to.
  uint32_t next = 0;
};

// A name or decoration of a global that the input did not have.
struct AddedAnnotation {
  Id target;
  Op op = Op::OpDecorate;
  std::vector<uint32_t> operands;  // After the target.
};

class Module {
 public:
  Module();

  // --- Nodes. Reading past a node's operands gives none or 0, so a malformed module is harmless.

  Node& operator[](Id id) { return nodes_[id.index]; }
  const Node& operator[](Id id) const { return nodes_[id.index]; }
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }

  Id operand(Id id, uint32_t i) const {
    const Node& node = (*this)[id];
    return i < node.id_count ? Id{pool_[node.first + i]} : Id{};
  }
  uint32_t literal(Id id, uint32_t i) const {
    const Node& node = (*this)[id];
    return i < node.literal_count ? pool_[node.first + node.id_count + i] : 0;
  }
  std::span<const uint32_t> operand_words(Id id) const {
    return {pool_.data() + (*this)[id].first, (*this)[id].id_count};
  }
  std::span<const uint32_t> literals(Id id) const {
    const Node& node = (*this)[id];
    return {pool_.data() + node.first + node.id_count, node.literal_count};
  }
  void set_operand(Id id, uint32_t i, Id value) { pool_[(*this)[id].first + i] = value.index; }
  void set_literal(Id id, uint32_t i, uint32_t word) {
    pool_[(*this)[id].first + (*this)[id].id_count + i] = word;
  }

  // A node that is in no region yet. The spans must not point into the module.
  Id Add(Op op, Id type, std::span<const Id> ids, std::span<const uint32_t> literals = {}) {
    const Id id{size()};
    nodes_.push_back({.op = op, .type = type});
    SetOperands(id, ids, literals);
    return id;
  }
  Id Add(Op op, Id type, std::initializer_list<Id> ids,
         std::initializer_list<uint32_t> literals = {}) {
    return Add(op, type, std::span(ids), std::span(literals));
  }
  // Puts the input's words at the start of the pool, before any node is added.
  void LoadWords(std::span<const uint32_t> input);
  // A node whose operands are the input's words from `first` on, where they lie. The first
  // `id_count` of them become `resolve(word, index)`.
  template <typename Resolve>
  Id AddFromInput(Op op, Id type, uint32_t first, uint32_t count, uint32_t id_count,
                  Resolve resolve) {
    const Id id{size()};
    *nodes_.Extend(1) = {.op = op,
                         .id_count = static_cast<uint16_t>(id_count),
                         .literal_count = static_cast<uint16_t>(count - id_count),
                         .type = type,
                         .first = first,
                         .origin = id};
    uint32_t* const operands = pool_.data() + first;
    for (uint32_t i = 0; i < id_count; ++i) operands[i] = resolve(operands[i], i).index;
    return id;
  }
  void SetOperands(Id id, std::span<const Id> ids, std::span<const uint32_t> literals = {}) {
    Node& node = (*this)[id];
    node.first = static_cast<uint32_t>(pool_.size());
    node.id_count = static_cast<uint16_t>(ids.size());
    node.literal_count = static_cast<uint16_t>(literals.size());
    uint32_t* next = pool_.Extend(ids.size() + literals.size());
    for (const Id operand : ids) *next++ = operand.index;
    for (const uint32_t word : literals) *next++ = word;
  }

  // A copy of the node, with each operand replaced by `map` of it, which must add no node.
  template <typename Map>
  Id Copy(Id from, Map map) {
    const Id id{size()};
    Node& node = *nodes_.Extend(1);
    node = (*this)[from];
    const uint32_t ids = node.id_count;
    const uint32_t count = ids + node.literal_count;
    uint32_t* const copy = pool_.Extend(count);
    const uint32_t* const source = pool_.data() + node.first;
    node.first = static_cast<uint32_t>(copy - pool_.data());
    node.flags &= Node::kInterleaved | Node::kAnnotated;
    uint32_t i = 0;
    for (; i < ids; ++i) copy[i] = map(Id{source[i]}).index;
    for (; i < count; ++i) copy[i] = source[i];
    return id;
  }

  // Takes back a node that nothing refers to, if it and its operands are the newest.
  void Discard(Id id) {
    const Node& node = (*this)[id];
    if (id.index + 1 != size() || node.first + node.id_count + node.literal_count != pool_.size())
      return;
    pool_.Truncate(node.first);
    nodes_.Truncate(id.index);
  }

  // The one global node with this content.
  Id Intern(Op op, Id type, std::span<const Id> ids, std::span<const uint32_t> literals = {});
  // Offers a node of the input as that one, and gives the one.
  Id Intern(Id id);

  // The order of the first two operands does not matter.
  uint32_t Hash(Id id) const {
    constexpr uint32_t kOdd = 0x9e3779b1;
    const Node& node = (*this)[id];
    const uint32_t count = node.id_count + node.literal_count;
    const uint32_t* const own = pool_.data() + node.first;
    const uint32_t kind = static_cast<uint32_t>(node.op) << 20 ^ node.type.index;
    if (count == 0) return MixHash(kind, 0);
    const uint32_t second = own[count > 1 ? 1 : 0];
    uint32_t hash = MixHash(kind, std::min(own[0], second) * kOdd + std::max(own[0], second));
    for (uint32_t i = 2; i < count; ++i) hash = MixHash(hash, own[i]);
    return hash;
  }
  bool SameContent(Id a, Id b) const {
    const Node& x = (*this)[a];
    const Node& y = (*this)[b];
    if (x.op != y.op || x.type != y.type || x.id_count != y.id_count ||
        x.literal_count != y.literal_count) {
      return false;
    }
    for (uint32_t i = 0; i < uint32_t{x.id_count} + x.literal_count; ++i) {
      if (pool_[x.first + i] != pool_[y.first + i]) return false;
    }
    return true;
  }

  // --- Types.

  const Type& type(Id type_id) const { return types[type_index.Get(type_id)]; }
  const Type& type_of(Id value) const { return type((*this)[value].type); }

  // --- Control flow.

  Label& operator[](LabelId id) { return labels_[id.index]; }
  const Label& operator[](LabelId id) const { return labels_[id.index]; }
  Region& operator[](RegionId id) { return regions_[id.index]; }
  const Region& operator[](RegionId id) const { return regions_[id.index]; }
  uint32_t label_count() const { return static_cast<uint32_t>(labels_.size()); }

  Id at(Range range, uint32_t i) const { return order_[range.begin + i]; }
  Id last(RegionId id) const {
    const Range range = (*this)[id].nodes;
    return range.size != 0 ? at(range, range.size - 1) : Id{};
  }
  std::span<Id> ids(Range range) { return {order_.data() + range.begin, range.size}; }
  std::span<const Id> ids(Range range) const { return {order_.data() + range.begin, range.size}; }
  std::vector<Id> List(Range range) const { return {ids(range).begin(), ids(range).end()}; }

  Range AddRange(std::span<const Id> list) {
    const Range range{static_cast<uint32_t>(order_.size()), static_cast<uint32_t>(list.size())};
    order_.Append(list);
    return range;
  }
  LabelId AddLabel() {
    labels_.push_back({});
    return {label_count() - 1};
  }
  RegionId AddRegion(Region region);
  Id AddExit(Exit exit) { return Add(Op::Exit, {}, {}, {exit.label.index, exit.edge}); }
  // `subject` is the condition or selector, if any; `control` the literals after Construct's.
  Id AddConstruct(Op op, Id subject, LabelId merge, std::span<const Region> regions,
                  std::span<const uint32_t> control = {});

  Construct construct(Id id) const { return {{literal(id, 0)}, {literal(id, 1)}, literal(id, 2)}; }
  // No label for a node that is not an Exit.
  Exit exit(Id id) const {
    return (*this)[id].op == Op::Exit ? Exit{{literal(id, 0)}, literal(id, 1)} : Exit{};
  }
  // Whether edge 0 of the region's entry, if it has one, comes from the construct itself.
  bool IsEntered(Id construct, uint32_t region) const {
    return region == 0 || (*this)[construct].op != Op::Loop;
  }
  // The exit that is all that a region holds, if it is.
  Exit lone_exit(RegionId id) const {
    return (*this)[id].nodes.size == 1 ? exit(last(id)) : Exit{};
  }
  uint32_t case_count(Id id) const {
    return ((*this)[id].literal_count - SwitchCase::kDefaultLiteral - 1) / SwitchCase::kLiterals;
  }
  SwitchCase switch_case(Id id, uint32_t i) const {
    const uint32_t first = SwitchCase::kDefaultLiteral + 1 + i * SwitchCase::kLiterals;
    return {literal(id, first) | uint64_t{literal(id, first + 1)} << 32, literal(id, first + 2)};
  }

  uint32_t CaseFor(Id id, uint64_t selector) const;  // The number of its region.

  // The index in `functions`, if the node is a function.
  std::optional<uint32_t> FunctionIndex(Id id) const {
    return (*this)[id].op == Op::OpFunction ? std::optional(function_index.Get(id)) : std::nullopt;
  }

  // --- The input.

  // The instruction that a node of the input was read from, or that stands at an offset.
  std::span<const uint32_t> instruction(uint32_t offset) const {
    return words.subspan(offset, words[offset] >> 16);
  }
  // The node of the input that an origin stands for. See ir/origin.h.
  Id input(Id origin) const {
    return origin.index < sources.size() ? origin : (*this)[origin].origin;
  }
  const Source& source(Id id) const { return sources[input((*this)[id].origin).index]; }
  bool Has(Capability capability) const;
  // From SPIR-V 1.4, one condition can choose between whole vectors.
  bool selects_by_scalar() const { return words[1] >= 0x10400; }
  // From then too, an entry point lists every global variable that it uses.
  bool lists_all_globals() const { return words[1] >= 0x10400; }

  std::span<const uint32_t> words;  // Must outlive the module.
  std::vector<Source> sources;      // By index, for the nodes of the input.
  std::vector<Annotation> annotations;
  // Those of structs with many members, as target, member and the complement of the index, sorted.
  std::vector<std::array<uint32_t, 3>> member_annotations;
  std::vector<AddedAnnotation> added_annotations;
  std::vector<Id> added_blocks;  // Every entry point lists them, where the version asks for that.
  // The variables that a preshader may read, unless those are all uniform and push-constant blocks.
  std::optional<std::vector<Id>> host_blocks;
  std::vector<Capability> capabilities;
  AddressingModel addressing = AddressingModel::Logical;
  Id glsl_import;
  Id opencl_import;
  Id workgroup_size;  // The constant that is decorated as that built-in.
  std::vector<Id> non_semantic_imports;
  std::vector<uint32_t> reserved_ids;  // Of the input's globals and functions, as a bit set.
  DebugInfo debug;
  uint32_t code_size = 0;  // Instructions in the input's functions, without debug information.
  bool is_kernel = false;
  bool has_lines = false;
  bool has_volatile = false;        // Some variable, member or parameter is decorated so.
  bool has_coherent = false;        // Likewise.
  bool has_strict = false;          // Something is decorated Invariant or NoContraction.
  bool has_sealed = false;          // Some node is sealed.
  bool has_unknown_modes = false;   // An execution mode is newer than the grammar.
  bool has_bit_fields = false;      // It has instructions that GLSL 3.30 and GLSL ES 3.00 lack.
  bool has_fast_math = false;       // Something is decorated FPFastMathMode.
  bool has_position = false;        // Something is decorated as that built-in.
  bool casts_floats = false;        // It has a bit cast from a float.
  bool knows_feeds = false;         // Until then, any value may feed anything.
  bool position_settled = false;    // The algebra has had its one turn at it.
  bool file_rules_settled = false;  // They have had their turn before ours.
  uint32_t file_rule_uses = 0;
  bool promotes = true;               // False once a walk has spent its budget for that.
  bool rewritten = false;             // Some rule has fired.
  Changes changes = Changed::kInput;  // Since the driver last took them.

  // Written as they were read; they hold their ids but no literals.
  std::vector<Id> preamble;      // From the capabilities to the debug strings.
  std::vector<Id> processed;     // OpModuleProcessed.
  std::vector<Id> pinned;        // Globals that a decoration or an unknown operand may name.
  std::vector<Id> declarations;  // Types, constants and global variables of the input.
  std::vector<Id> trailer;       // Non-semantic instructions after the first function.
  std::vector<Function> functions;
  std::vector<uint32_t> root_functions;  // Entry points, exports, and those that a global names.

  SideTable<uint32_t> function_index;  // Of an OpFunction, in `functions`.
  Substitution canonical;              // The one global that stands for all equal to it.

  std::vector<Type> types;
  SideTable<uint32_t> type_index;       // 0 until a type has been described.
  std::vector<uint32_t> member_leaves;  // For each struct member, the leaves before it.

 private:
  Arena<Node> nodes_;
  Arena<uint32_t> pool_;
  Arena<Id> order_;
  Arena<Label> labels_;
  Arena<Region> regions_;
  ValueTable interned_;
};

constexpr bool IsConstruct(Op op) { return op >= Op::If && op <= Op::Scope; }

}  // namespace spvfold::ir
