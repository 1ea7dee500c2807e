// The rule table: every change that the optimizer makes has a name here.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "eval/evaluate.h"
#include "ir/value.h"

namespace spvfold::rules {

class Builder;

struct Rule {
  // A quick test of the first two operands, which spares most instructions most rules.
  enum When : uint8_t {
    kAlways = 1 << 0,
    kConstant = 1 << 1,  // One is a constant.
    kSame = 1 << 2,      // They are the same value.
    kNested = 1 << 3,    // One has the instruction's own opcode.
    kOfSum = 1 << 4,     // One is an integer sum or difference.
    kOfNegation = 1 << 5,
    kOfChain = 1 << 6,  // One is an access chain.
    kUnary = 1 << 7,    // There is no second.
  };

  std::string_view name;
  std::string_view summary;
  std::array<Op, 14> ops{};  // Up to the first OpNop.
  // Gives the instruction's replacement, or none to decline. Null unless it is a rewrite.
  ir::Id (*apply)(Builder&, ir::Value instruction) = nullptr;
  ir::Permissions needs = 0;
  uint8_t when = kAlways;                      // Any of these.
  const eval::Operation* operation = nullptr;  // For a rule that evaluates constant operands.
};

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
};

// What the algebra's rules need.
inline constexpr ir::Permissions kRegrouping = ir::kAllowReassoc | ir::kAllowTransform;
inline constexpr ir::Permissions kEveryIdentity = kRegrouping | ir::kFiniteUnsigned | ir::kNoFlush;

using RuleId = uint16_t;

class Table {
 public:
  // Built on first use, and never changed.
  static const Table& Get();

  std::span<const Rule> rules() const { return rules_; }
  const Rule& operator[](RuleId id) const { return rules_[id]; }

  // What the builder needs of a rule.
  struct Rewrite {
    ir::Id (*apply)(Builder&, ir::Value instruction);
    RuleId id;
    ir::Permissions needs;
    uint8_t when;
  };
  // The rules that rewrite an instruction, in order. The first that applies wins.
  std::span<const Rewrite> Rewrites(Op op) const {
    const Entry& entry = by_slot_[grammar::Slot(op)];
    return {rewrites_.data() + entry.first, entry.count};
  }
  // The union of their `when`.
  uint8_t When(Op op) const { return by_slot_[grammar::Slot(op)].when; }
  // The rule that evaluates it, or 0.
  RuleId Evaluation(Op op) const { return by_slot_[grammar::Slot(op)].evaluation; }

 private:
  struct Entry {
    uint16_t first = 0;
    uint8_t count = 0;
    uint8_t when = 0;
    RuleId evaluation = 0;
  };

  Table();

  std::vector<Rule> rules_;
  std::vector<Rewrite> rewrites_;
  std::array<Entry, grammar::kMaxOpSlots> by_slot_{};
};

// One array for each topic.
std::span<const Rule> CompositeRules();
std::span<const Rule> IntegerRules();
std::span<const Rule> FloatRules();
std::span<const Rule> LogicRules();
std::span<const Rule> MatrixRules();

}  // namespace spvfold::rules
