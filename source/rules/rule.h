// The rule table: every change that the optimizer makes has a name here.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "eval/evaluate.h"
#include "rules/matcher.h"

namespace spvfold::rules {

// The statements of each topic.
std::span<const Statement> VectorMatrixRules();
std::span<const Statement> CompositeRules();
std::span<const Statement> IntegerRules();
std::span<const Statement> FloatRules();
std::span<const Statement> MaskRules();
std::span<const Statement> LogicRules();
std::span<const Statement> RangeRules();

// One entry of --list-rules.
struct Rule {
  std::string_view name;
  std::string_view summary;
  Opcodes ops{};
  ir::Permissions needs = 0;
  std::span<const Statement> statements{};     // For a rewrite.
  const eval::Operation* operation = nullptr;  // For a rule that evaluates constant operands.

  const FileRule* file() const { return statements.empty() ? nullptr : statements[0].file; }
};

// By bit.
inline constexpr const char* kPermissionNames[] = {
    "NotNaN",       "NotInf",         "NSZ",    "AllowRecip", "AllowContract",
    "AllowReassoc", "AllowTransform", "NoFlush"};
// With spaces between them.
std::string PermissionNames(ir::Permissions permissions);

// Rules that a pass applies itself, because they span more than an instruction. They come first in
// the table, in this order.
enum class PassRule : uint16_t {
  kInline,
  kPromote,
  kConstantTable,
  kKnownBranch,
  kUnroll,
  kSteadyPhi,
  kIfToSelect,
  kReuse,
  kHoist,
  kSpecConstantOp,
  kProductOrder,
  kLinearForm,
  kBilinearForm,
  kMergeConstants,
  kUnusedLanes,
  kGatherCalls,
  kRegroup,
  kFactorIntegers,
  kUniformParts,
  kUniformForm,
  kKnownMemory,
  kReadInPlace,
  kNarrowLoad,
  kOverwrittenStore,
  kCommonToArms,
  kConstOffset,
  kUnusedCapability,
  kLinkUnread,
  kLinkConstant,
  kLinkEqual,
  kLinkUniform,
};

// What the algebra's rules need.
inline constexpr ir::Permissions kRegrouping = ir::kAllowReassoc | ir::kAllowTransform;
inline constexpr ir::Permissions kEveryIdentity = kRegrouping | ir::kFiniteUnsigned | ir::kNoFlush;

using RuleId = uint16_t;

class Table {
 public:
  // The statements of files, which must outlive it, are tried first and get the last ids.
  explicit Table(std::span<const Statement* const> from_files);
  // That of our rules alone, built on first use.
  static const Table& Get();

  bool has_file_rules() const { return rules_.back().file() != nullptr; }
  // Whether our rules must leave the instruction until those of the files have seen it, since it
  // may be a part of a pattern, or rest on the range of something that gets approximated.
  bool Waits(ir::Value instruction) const;

  std::span<const Rule> rules() const { return rules_; }
  const Rule& operator[](RuleId id) const { return rules_[id]; }

  // The forms that rewrite an instruction, in order. The first that applies wins.
  std::span<const Form> Forms(Op op) const {
    const Entry& entry = by_slot_[grammar::Slot(op)];
    return {forms_.data() + entry.first, entry.count};
  }
  // None of them matches an instruction that has none of these hints.
  Hints Triggers(Op op) const { return by_slot_[grammar::Slot(op)].triggers; }
  // All that any of them asks for.
  Hints Asked(Op op) const { return by_slot_[grammar::Slot(op)].asked; }
  // The rule that evaluates it, or 0.
  RuleId Evaluation(Op op) const { return by_slot_[grammar::Slot(op)].evaluation; }

 private:
  struct Entry {
    Hints triggers = 0;
    Hints asked = 0;
    uint16_t first = 0;
    uint16_t count = 0;
    RuleId evaluation = 0;
    bool waits = false;
  };

  void NoteWaiting(const Form& form);
  void Add(const Statement& statement);

  std::vector<Rule> rules_;
  std::vector<Form> forms_;
  bool approximates_ = false;
  std::array<Entry, grammar::kMaxOpSlots> by_slot_{};
};

}  // namespace spvfold::rules
