// Turns a tree of regions back into blocks.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "binary/emitter.h"
#include "ir/module.h"

namespace spvfold::binary {

// The function must be in ir::Dialect::kWritable.
class FunctionWriter {
 public:
  FunctionWriter(ir::Module& module, Emitter& out);

  void Write(const ir::Function& function);

 private:
  struct Target {
    uint32_t block = 0;
    uint32_t first_edge = 0;  // In `predecessors_`.
  };

  // The innermost constructs around the block being written.
  struct Context {
    ir::LabelId header;
    ir::LabelId next;  // The continue target.
    ir::LabelId loop_merge;
    ir::LabelId break_merge;  // Of the loop, or of a switch inside it.
    size_t continue_operand = 0;
    uint32_t depth = 0;
    uint32_t loop_depth = 0;
    bool straight_end = false;  // The loop's continue construct is one block.
  };

  bool IsRematerialized(ir::Id id) const {
    const Op op = module_[id].op;
    return (op == Op::OpSampledImage || op == Op::OpLoad || op == Op::OpCopyObject ||
            op == Op::OpImage) &&
           IsFreshHandle(id);
  }
  bool IsFreshHandle(ir::Id id) const;
  Target& TargetOf(ir::LabelId label);
  uint32_t Edge(ir::Exit exit);
  bool HasStraightEnd(ir::Id loop) const;

  void BeginBlock(uint32_t block, bool plain = false);
  void BeginLabel(ir::LabelId label);
  void DeclareLoop();
  void LeaveHeader();
  void WriteSelectionMerge(ir::Id id, uint32_t merge_block);

  void WriteVariables(const ir::Function& function);
  void WriteBlocks(const ir::Function& function);
  // An exit to `own_merge` is left out, so that the enclosing region goes on in the same block.
  void WriteRegion(ir::RegionId region, ir::LabelId own_merge = {});
  void WriteNested(ir::RegionId region);
  void WriteInstruction(ir::Id id);
  void Rematerialize(ir::Id id);
  void WriteExit(ir::Exit exit);
  bool WriteConditionalExit(ir::Id id, ir::Id next, bool& took_next);
  void WriteIf(ir::Id id);
  void WriteSwitch(ir::Id id);
  void WriteLoop(ir::Id id);

  ir::Module& module_;
  Emitter& out_;
  std::vector<Target> targets_;
  std::set<ir::Id> joined_handles_;
  std::map<ir::Id, uint32_t> written_in_;  // The block in which a handle was last made.
  std::vector<uint32_t> predecessors_;
  std::vector<uint32_t> operands_;
  Context context_;
  uint32_t block_ = 0;
  bool plain_block_ = false;  // Neither a merge nor a header, so it could be a continue target.
  ir::Id undeclared_loop_;    // The loop whose header is the block being written.
};

}  // namespace spvfold::binary
