// Appends instructions to the function being built, applying the rule table and reusing equal
// values.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "analysis/ranges.h"
#include "ir/editor.h"
#include "ir/value.h"
#include "rules/rule.h"
#include "rules/settings.h"

namespace spvfold::rules {

class Builder : public ir::Editor {
 public:
  Builder(ir::Module& module, const Settings& settings)
      : Editor(module, settings.exact),
        settings_(settings),
        table_(*settings.table),
        all_enabled_(settings.disabled.empty()) {
    pending_.reserve(module.size());
  }

  ir::Value operator()(ir::Id id) const { return {module_, id}; }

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
    return Place(id);
  }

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

  // A phi for a label. If it is equal to none of the label's `phis`, it is added to them.
  ir::Id Phi(ir::LabelId label, std::span<const ir::Id> values, ir::Attributes attributes,
             Arena<ir::Id>& phis);
  // One for a loop's header. Its second operand is to be set once the back edge is known.
  ir::Id HeaderPhi(ir::Id initial, ir::Attributes attributes);

  // --- What rules may know.

  // A boolean that is constant, or known from the branches that lead here.
  std::optional<bool> Truth(ir::Id condition) const;
  // They hold at the point of insertion.
  analysis::Ranges& ranges() { return ranges_; }
  const analysis::Ranges& ranges() const { return ranges_; }

  // The instruction's opcode and decorations on these constants. False unless every float mode that
  // it may run under gives the same, defined results. The caller sets the results' shapes.
  bool Evaluate(ir::Id id, std::span<const eval::Value> operands, std::span<eval::Value> results);

  bool Enabled(RuleId rule) const { return all_enabled_ || !settings_.disabled[rule]; }
  bool Enabled(PassRule rule) const { return Enabled(static_cast<RuleId>(rule)); }
  void Note(Event::Kind kind, RuleId rule, ir::Id id, uint32_t turns = 0) {
    module_.rewritten |= kind == Event::Kind::kFired;
    if (settings_.log != nullptr) settings_.log->push_back({kind, rule, id, turns});
  }
  void Note(PassRule rule, ir::Id id, Event::Kind kind = Event::Kind::kFired, uint32_t turns = 0) {
    Note(kind, static_cast<RuleId>(rule), id, turns);
  }
  const Settings& settings() const { return settings_; }
  // Takes one from the budget that ends rules which feed each other. False if none is left.
  bool SpendOnFileRule();
  bool file_rules_spent() const;

  // --- Regions. Instructions gather in one list, whose tail is cut off when a region ends.

  uint32_t position() const { return static_cast<uint32_t>(pending_.size()); }
  ir::Range Seal(uint32_t start) {
    const ir::Range range = module_.AddRange(pending_.view().subspan(start));
    pending_.Truncate(start);
    return range;
  }

  // --- Dominance.

  // A place in the code that has been built. Later ones are greater.
  enum class Point : uint32_t {};
  Point Mark() { return Point{++clock_}; }
  // For a value that may be used here, and a point that dominates here.
  bool Dominates(ir::Id value, Point point) const { return Point{placed_.Get(value)} < point; }
  // Withdraws the values and assumptions made since the point: they no longer dominate.
  void Forget(Point point = {});
  void Assume(ir::Id condition, bool truth, int depth = 0);
  // Something may have written to memory that other invocations or names can reach.
  void MemoryChanged() { ++epoch_; }
  // From here on, other invocations may take part. Forgetting says so too.
  void InvocationsChanged() { ++company_; }
  // For an instruction that has been appended: it is watched for as long as it dominates.
  void Watch(ir::Id id);
  bool IsWatched(ir::Id id) const;

  // --- Attempts.

  struct Checkpoint {
    uint32_t position;
    Point point;
    size_t events;
    bool changed;
  };
  Checkpoint Save();
  void Restore(const Checkpoint& checkpoint);

 private:
  // The state of memory that a value depends on: one of these, or an epoch.
  static constexpr uint32_t kNever = 0;   // No other instruction may take its result.
  static constexpr uint32_t kAlways = 1;  // It depends on its operands alone.

  enum class Known : uint8_t { kUnknown, kFalse, kTrue };
  struct Assumption {
    ir::Id id;
    uint32_t time;
  };

  // The log may refer to a node that was not needed after all, and its users to an older one.
  void Drop(ir::Id id) {
    if (settings_.log == nullptr && id.index >= first_new_) module_.Discard(id);
  }

  ir::Id Simplify(ir::Id id);
  ir::Id FoldConstants(ir::Id id);
  ir::Id Rewrite(ir::Id id, Hints hints);
  bool Admits(const Form& form, ir::Id id);
  ir::Id Place(ir::Id id) {
    placed_[id] = clock_;
    return id;
  }
  ir::Id AsNonUniform(ir::Id value, ir::Id origin);
  void NoteRefusal(const Form& form, const Match& match);
  uint32_t StateOf(ir::Id id) const;
  bool SameValue(ir::Id id, uint32_t state, ir::Id other) const;
  ir::Id Twin(ir::Id id, uint32_t state);
  ir::Id Share(ir::Id id, uint32_t state);
  bool IsPartlyConstant(ir::Id id) const;

  const Settings& settings_;
  const Table& table_;
  const bool all_enabled_;
  Arena<ir::Id> pending_;
  Arena<Assumption> assumptions_;
  ir::SideTable<Known> truths_;
  analysis::Ranges ranges_{module_, settings_.quick && !module_.has_position};
  ir::ValueTable values_;           // Those that dominate the point of insertion.
  ir::SideTable<uint32_t> placed_;  // When.
  ir::SideTable<uint32_t> states_;  // Of memory, as a read found it.
  uint32_t first_new_ = 0;          // Of the nodes made since the function began.
  uint32_t clock_ = 0;
  uint32_t epoch_ = kAlways + 1;
  uint32_t company_ = kAlways + 1;  // What an epoch is to a load, this is to a subgroup operation.
  uint32_t depth_ = 0;
};

}  // namespace spvfold::rules
