// Appends instructions to the function being built, applying the rule table and reusing equal
// values.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "ir/float_controls.h"
#include "ir/module.h"
#include "ir/value.h"
#include "rules/available.h"
#include "rules/rule.h"
#include "rules/settings.h"

namespace spvfold::rules {

class Builder {
 public:
  Builder(ir::Module& module, const Settings& settings)
      : module_(module),
        settings_(settings),
        table_(Table::Get()),
        all_enabled_(settings.disabled.empty()) {
    pending_.reserve(module.size());
  }

  ir::Module& module() const { return module_; }
  ir::Value operator()(ir::Id id) const { return {module_, id}; }

  // The controls must outlive the building of the function.
  void BeginFunction(const ir::FloatControls& controls);

  // --- Instructions. Each gives the value that stands for the instruction.

  // Takes a node that is in no region yet.
  ir::Id Add(ir::Id id);
  // The same, without the rules.
  ir::Id Reuse(ir::Id id);
  // The same, for a node that has been through the builder and is still in the same order with all
  // that writes memory.
  ir::Id Keep(ir::Id id);
  // The same, exactly as it is.
  ir::Id Append(ir::Id id) {
    pending_.push_back(id);
    return id;
  }

  // New instructions take the source line and decorations of the one that they replace. The builder
  // says which that is before it calls a rule; a pass says so itself.
  void Replacing(ir::Id id, ir::Permissions needs = 0) {
    inherited_ = {.origin = module_[id].origin, .needs = needs};
    if (module_[id].attributes.bits != 0 || module_.has_fast_math) InheritDecorations(id);
  }
  // Says that the replacement takes in this instruction too, so it keeps only the decorations that
  // both have. False, changing nothing, if that one lacks a permission that the rewrite needs.
  bool Absorb(ir::Id id);

  // A node that is in no region yet.
  ir::Id Draft(Op op, ir::Id type, std::span<const ir::Id> ids,
               std::span<const uint32_t> literals = {});
  ir::Id Make(Op op, ir::Id type, std::span<const ir::Id> ids,
              std::span<const uint32_t> literals = {}) {
    return Add(Draft(op, type, ids, literals));
  }
  ir::Id Make(Op op, ir::Id type, std::initializer_list<ir::Id> ids,
              std::initializer_list<uint32_t> literals = {}) {
    return Make(op, type, std::span(ids), std::span(literals));
  }
  // The instruction `a op b`, if it has been computed already.
  ir::Id Find(Op op, ir::Id type, ir::Id a, ir::Id b);
  ir::Id Extract(ir::Id composite, uint32_t index);
  // Between scalars or vectors, by one condition or by one for each lane.
  ir::Id Select(ir::Id condition, ir::Id when_true, ir::Id when_false);
  ir::Id Splat(ir::Id type, uint64_t bits);
  ir::Id Float(ir::Id type, double value);

  // A NonUniform instruction's replacement must be NonUniform too, or a constant.
  ir::Id KeepNonUniform(ir::Id replaced, ir::Id replacement) {
    const bool marked = module_[replaced].attributes.has(ir::Attributes::kNonUniform);
    return marked ? AsNonUniform(replacement, module_[replaced].origin) : replacement;
  }

  // A phi for a label, or an equal one that the label has already.
  ir::Id Phi(ir::LabelId label, std::span<const ir::Id> values, ir::Attributes attributes);

  // --- What rules may know.

  ir::Permissions PermissionsOf(ir::Id id) const;
  // A boolean that is constant, or known from the branches that lead here.
  std::optional<bool> Truth(ir::Id condition) const;

  // The instruction's opcode and decorations on these constants. False unless every float mode that
  // it may run under gives the same, defined results. The caller sets the results' shapes.
  bool Evaluate(ir::Id id, std::span<const eval::Value> operands, std::span<eval::Value> results);

  bool Enabled(RuleId rule) const { return all_enabled_ || !settings_.disabled[rule]; }
  bool Enabled(PassRule rule) const { return Enabled(static_cast<RuleId>(rule)); }
  void Note(Event::Kind kind, RuleId rule, ir::Id id) {
    changed_ |= kind == Event::Kind::kFired;
    if (settings_.log != nullptr) settings_.log->push_back({kind, rule, id});
  }
  void Note(PassRule rule, ir::Id id, Event::Kind kind = Event::Kind::kFired) {
    Note(kind, static_cast<RuleId>(rule), id);
  }
  bool changed() const { return changed_; }

  // --- Regions. Instructions gather in one list, whose tail is cut off when a region ends.

  uint32_t position() const { return static_cast<uint32_t>(pending_.size()); }
  ir::Range Seal(uint32_t start) {
    const ir::Range range = module_.AddRange(pending_.view().subspan(start));
    pending_.Truncate(start);
    return range;
  }

  // --- Dominance. Time is the size of the node arena.

  uint32_t now() const { return module_.size(); }
  // Gives a time that is before all that comes next, and not before any that has been.
  uint32_t Tick() { return module_.Add(Op::OpNop, {}, {}).index; }
  // Withdraws the values and assumptions made since `time`: they no longer dominate.
  void Forget(uint32_t time);
  void Assume(ir::Id condition, bool truth);
  // Something may have written to memory that other invocations or names can reach.
  void MemoryChanged() { ++epoch_; }

  // --- Attempts.

  struct Checkpoint {
    uint32_t position;
    uint32_t time;
    size_t events;
    bool changed;
  };
  Checkpoint Save();
  void Restore(const Checkpoint& checkpoint);

 private:
  // What new instructions inherit.
  struct Inheritance {
    ir::Id origin;
    ir::Attributes attributes;
    ir::Permissions declared = 0;
    ir::Permissions needs = 0;
  };
  struct Assumption {
    ir::Id id;
    uint32_t time;
    uint16_t flag;
  };

  // The log may refer to a node that was not needed after all.
  void Drop(ir::Id id) {
    if (settings_.log == nullptr) module_.Discard(id);
  }

  ir::Id Simplify(ir::Id id);
  ir::Id FoldConstants(ir::Id id);
  ir::Id Rewrite(ir::Id id, uint8_t traits);
  void InheritDecorations(ir::Id id);
  ir::Id AsNonUniform(ir::Id value, ir::Id origin);
  void NoteIfMatching(RuleId rule, ir::Id id);
  ir::Id WithType(ir::Id value, ir::Id type);
  bool PrepareReuse(ir::Id id);
  bool SameValue(ir::Id a, ir::Id b) const;
  ir::Id Twin(ir::Id id);
  ir::Id Share(ir::Id id);
  bool IsPartlyConstant(ir::Id id) const;

  ir::Module& module_;
  const Settings& settings_;
  const Table& table_;
  const bool all_enabled_;
  const ir::FloatControls* controls_ = nullptr;
  Inheritance inherited_;
  Arena<ir::Id> pending_;
  Arena<Assumption> assumptions_;
  AvailableValues values_;
  uint32_t epoch_ = 1;
  uint32_t depth_ = 0;
  bool changed_ = false;
};

}  // namespace spvfold::rules
