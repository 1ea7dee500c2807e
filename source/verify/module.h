// The verifier's own view of a module's words. It shares nothing with the optimizer's reader.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "grammar/grammar.h"
#include "support/status.h"

namespace spvfold::verify {

using Id = uint32_t;

struct Instruction {
  Op op = Op::OpNop;
  Id type = 0;
  Id result = 0;
  std::span<const uint32_t> operands;

  // Zero past the end, which names nothing.
  uint32_t operand(size_t i) const { return i < operands.size() ? operands[i] : 0; }
  std::span<const uint32_t> operands_from(size_t i) const {
    return operands.subspan(std::min(i, operands.size()));
  }
};

struct SourceBlock {
  Id label = 0;
  std::vector<Instruction> instructions;  // Never empty; the last is the terminator.
};

struct SourceFunction {
  std::vector<Id> parameters;
  // In structured order: a construct's blocks come before its continue target and its merge block.
  std::vector<SourceBlock> blocks;
};

struct EntryPoint {
  ExecutionModel model{};
  Id function = 0;
  std::string name;
  std::span<const uint32_t> interface;
};

struct SwitchCase {
  uint64_t value;
  Id target;
};

class Module {
 public:
  static constexpr uint32_t kNoMember = ~0u;

  Module() = default;
  Module(const Module&) = delete;  // Instructions point into `words_`.
  Module& operator=(const Module&) = delete;

  Status Parse(std::span<const uint32_t> words);

  // Types, constants and global variables, in order.
  const std::vector<Instruction>& globals() const { return globals_; }
  const std::vector<Instruction>& execution_modes() const { return execution_modes_; }
  const std::vector<EntryPoint>& entry_points() const { return entry_points_; }
  const std::map<Id, SourceFunction>& functions() const { return functions_; }
  const SourceFunction* FindFunction(Id id) const;
  // The ids that the entry point's functions, and those that they call, may take as pointers.
  std::unordered_set<Id> UsedBy(const EntryPoint& entry) const;

  // The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> Find(Id id, Decoration decoration, uint32_t member = kNoMember) const;
  bool HasAny(Decoration decoration) const;
  // Empty if it has none. Control characters are replaced.
  std::string Name(Id id, uint32_t member = kNoMember) const;

  // Of an OpSwitch, and of any terminator.
  std::vector<SwitchCase> Cases(const Instruction& in) const;
  std::vector<Id> Successors(const Instruction& in) const;

 private:
  Status Decode(std::span<const uint32_t> words, Instruction& instruction);
  Status AddGlobal(const Instruction& instruction);
  Status AddToFunction(const Instruction& instruction);
  void CopyDecorations(Id group, Id target, uint32_t member);
  Status OrderBlocks(SourceFunction& function) const;

  std::vector<uint32_t> words_;
  std::vector<Instruction> globals_;
  std::vector<Instruction> execution_modes_;
  std::vector<EntryPoint> entry_points_;
  std::map<Id, SourceFunction> functions_;
  SourceFunction* open_function_ = nullptr;
  std::unordered_map<Id, std::string> imports_;
  std::unordered_map<Id, uint32_t> int_widths_;  // Of integer types and of their values.
  std::map<std::tuple<Id, uint32_t, Decoration>, uint32_t> decorations_;
  std::map<std::pair<Id, uint32_t>, std::string> names_;
};

}  // namespace spvfold::verify
