// A module in the IR, for tests that run single passes, or call an analysis or the editor.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "driver/recipe.h"
#include "ir/checker.h"
#include "support/spirv.h"

namespace spvfold::test {

// A module that exports `uint f(uint a, uint b, bool c)`, whose body begins after the label %entry.
// It has %void, %bool, %uint, %float, %u0 to %u3, %true, %local (a Function pointer to %uint) and
// the Workgroup variable %shared. Every id keeps its name.
Words Exported(const std::string& body, const std::string& globals = "",
               const std::string& functions = "", const std::string& decorations = "");

// Bodies for Exported. In the first, %result is a phi of %product and %sum.
inline constexpr const char* kDiamond = R"(
    %sum = OpIAdd %uint %a %b
    OpSelectionMerge %merge None
    OpBranchConditional %c %then %merge
    %then = OpLabel
    %product = OpIMul %uint %sum %a
    OpBranch %merge
    %merge = OpLabel
    %result = OpPhi %uint %product %then %sum %entry
    OpReturnValue %result)";
// %i counts the inner loop's iterations, and is used after it.
inline constexpr const char* kNestedLoops = R"(
    OpBranch %outer
    %outer = OpLabel
    OpLoopMerge %end %outer_latch None
    OpBranch %inner
    %inner = OpLabel
    %i = OpPhi %uint %a %outer %next %inner_latch
    %next = OpIAdd %uint %i %u1
    OpLoopMerge %after %inner_latch None
    OpBranchConditional %c %after %inner_latch
    %inner_latch = OpLabel
    OpBranch %inner
    %after = OpLabel
    %more = OpULessThan %bool %i %b
    OpBranch %outer_latch
    %outer_latch = OpLabel
    OpBranchConditional %more %outer %end
    %end = OpLabel
    OpReturnValue %a)";

inline constexpr const char* kReturnFromTwoLoops = R"(
    OpBranch %outer
    %outer = OpLabel
    OpLoopMerge %end %outer_latch None
    OpBranch %inner
    %inner = OpLabel
    OpLoopMerge %after %inner_latch None
    OpBranchConditional %c %leave %inner_latch
    %leave = OpLabel
    OpReturnValue %b
    %inner_latch = OpLabel
    OpBranchConditional %c %inner %after
    %after = OpLabel
    OpBranch %outer_latch
    %outer_latch = OpLabel
    OpBranchConditional %c %outer %end
    %end = OpLabel
    OpReturnValue %a)";

class Ir {
 public:
  // Reads a valid module and declares its globals. Like each lookup, it throws if it cannot.
  explicit Ir(Words words);
  explicit Ir(const std::string& body) : Ir(Exported(body)) {}

  // The printed IR after these passes, from the end of its first line, or else the run's error.
  std::string After(std::initializer_list<const driver::Pass*> passes = {});
  // The first line of the checker's message.
  std::string Check(ir::Dialect form = ir::Dialect::kScoped) const;

  // The node of the input with this name. A function's name ends before any "(".
  ir::Id operator[](std::string_view name) const;
  // The first node with this opcode in `function()`, after skipping so many.
  ir::Id Find(Op op, int skip = 0) const;
  ir::Function& function() { return module.functions[0]; }

 private:
  Words words_;
  driver::Program program_;

 public:
  ir::Module& module;
};

// Makes the first return an exit from the first loop, which no SPIR-V could say from an inner loop.
inline void BreakInsteadOfReturning(Ir& ir) {
  const ir::LabelId merge = ir.module.construct(ir.Find(Op::Loop)).merge;
  const ir::Id id = ir.Find(Op::OpReturnValue);
  const uint32_t literals[] = {merge.index, ir.module[merge].edges++};
  ir.module[id].op = Op::Exit;
  ir.module.SetOperands(id, {}, literals);
}

}  // namespace spvfold::test
