// Promotes Function and Private variables, and outputs that are read back, to values.
//
// Whether an index is constant shows only as the walk goes. So every store is both written and
// remembered, and a load whose value is known takes it. Memory is thus always right, forgetting is
// always safe, and the sweep drops the stores of a variable that nothing loads any more.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "analysis/facts.h"
#include "ir/traits.h"
#include "rules/builder.h"
#include "simplify/access_log.h"
#include "simplify/environment.h"

namespace spvfold::simplify {

using analysis::Facts;
using analysis::RootId;

// Pointers are those of the function being built.
class LocalMemory {
 public:
  LocalMemory(rules::Builder& builder, Environment& environment, const AccessLog& accesses,
              const Facts& facts, ir::Substitution& map, uint64_t& steps);

  void BeginFunction(bool entry_point);
  // The variables of the function that has been built.
  std::vector<ir::Id> TakeVariables();

  // Brings a variable of the input into being, until the environment's innermost mark is closed.
  void Declare(ir::Id variable, bool inlined);

  RootId RootOf(ir::Id pointer) const { return root_of_.Get(PointerRoot(module_, pointer)); }

  // Where a variable's value can be found for as long as it exists, if anywhere.
  struct Contents {
    ir::Id constant;
    uint32_t first_slot = 0;
    uint32_t leaves = 0;
  };
  Contents ContentsOf(ir::Id pointer) const;

  // Most accesses are to the whole of a variable that is one leaf. These give none for any other.
  ir::Id LoadWhole(ir::Id pointer, ir::Id type) const {
    const RootId root = WholeLeaf(pointer, type);
    return root != 0 ? environment_.Get(variables_[root].first_slot) : ir::Id{};
  }
  RootId StoreWhole(ir::Id pointer, ir::Id value) {
    const RootId root = WholeLeaf(pointer, module_[value].type);
    if (root != 0) environment_.Set(variables_[root].first_slot, value);
    return root;
  }

  // The value at a pointer, or none if it must be loaded.
  ir::Id Load(ir::Id pointer, ir::Id type);
  // Notes what a load that had to be written gave.
  void Loaded(ir::Id pointer, ir::Id value);
  // Says whether the store must be written as well.
  bool Store(ir::Id pointer, ir::Id value);

  // Forgets the variable's contents, after an unknown write.
  void Clobber(RootId root);
  // The same, for a list of Facts::writes.
  void Clobber(std::span<const RootId> writes);

  // A leaf that a loop may change.
  struct Carried {
    RootId root;
    uint32_t slot;
    ir::Id phi;
  };
  // Lists the known leaves that these writes may change, and forgets those that can have no phi.
  void ListCarried(std::span<const RootId> writes, std::vector<Carried>& carried);
  // The slot's value now, or none.
  ir::Id Current(const Carried& leaf) const;
  // Makes the phi a load of its leaf, and appends the instructions for that.
  void LoadInstead(const Carried& leaf, std::vector<ir::Id>& instructions);

 private:
  struct Variable {
    ir::Id node;  // In the function being built.
    ir::Id type;
    ir::Id constant;  // Its only value, if it has just one.
    uint32_t first_slot = 0;
    uint32_t leaves = 0;  // 0 unless its contents are followed.
    uint32_t stamp = 0;
    bool aggregate = false;
    bool stays = false;  // Some load has had to read it.
  };

  // As far into a variable as constant indices lead.
  struct Place {
    RootId root = 0;
    ir::Id type;
    uint32_t slot = 0;
    uint32_t size = 0;
    uint32_t next = 0;  // The first index not followed.
    std::array<ir::Id, 40> indices;

    std::span<const ir::Id> rest() const { return std::span(indices).subspan(next, size - next); }
  };

  ir::Id OnlyValue(RootId root) const;
  void Track(RootId root, ir::Id node);
  void AddSlots(ir::Id type, ir::Attributes attributes, bool undefined);
  ir::Id Table(ir::Id constant, ir::Id origin);
  RootId WholeLeaf(ir::Id pointer, ir::Id type) const {
    const RootId root = root_of_.Get(pointer);
    const Variable& variable = variables_[root];
    const bool whole = variable.node == pointer && variable.leaves == 1 && variable.type == type &&
                       !variable.aggregate && variable.first_slot < environment_.size();
    return whole ? root : 0;
  }
  bool Locate(ir::Id pointer, Place& place) const;
  bool IsTracked(RootId root) const;
  ir::Id Assemble(ir::Id type, uint32_t slot);
  void Scatter(ir::Id value, ir::Id type, uint32_t slot);
  ir::Id ExtractPath(ir::Id value, std::span<const ir::Id> indices, ir::Id type);
  ir::Id InsertPath(ir::Id whole, std::span<const ir::Id> indices, ir::Id value);
  ir::Id LoadFromTable(const Place& place, ir::Id pointer, ir::Id type);
  void Stay(RootId root);
  // These are in local_copies.cpp.
  bool IsCopied(ir::Id value) const;
  bool FindSource(const Place& place, analysis::Location& source) const;
  bool MatchesSource(ir::Id type, uint32_t slot, analysis::Location& source) const;
  ir::Id LoadFromSource(const Place& place, ir::Id type);

  void ClobberSlots(RootId root, uint32_t first, uint32_t count);
  template <typename Visit>
  void ForEachWritten(std::span<const RootId> writes, Visit visit);

  rules::Builder& out_;
  ir::Module& module_;
  Environment& environment_;
  const AccessLog& accesses_;
  const Facts& facts_;
  ir::Substitution& map_;
  uint64_t& steps_;
  ir::SideTable<RootId> root_of_;    // Of variables.
  std::vector<Variable> variables_;  // By root.
  std::vector<Variable> privates_;   // As every function finds them.
  std::vector<ir::Id> declared_;
  std::map<ir::Id, ir::Id> tables_;  // From a constant to the variable that holds it.
  // By variable: each load that was sent to a table, and the pointer that it had.
  std::map<ir::Id, std::vector<std::pair<ir::Id, ir::Id>>> table_loads_;
  uint32_t stamp_ = 0;
};

}  // namespace spvfold::simplify
