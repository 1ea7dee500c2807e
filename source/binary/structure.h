// Turns a function's blocks into a tree of regions, straight from the declared merges.
#pragma once

#include <span>
#include <vector>

#include "ir/module.h"
#include "support/status.h"

namespace spvfold::binary {

class Structurer {
 public:
  explicit Structurer(ir::Module& module) : module_(module) {}

  // Gives the function its variables and its body: regions if `as_regions` and the blocks have such
  // a structure, else the blocks as they stand. Unreachable blocks are in no region.
  Status Run(std::span<const ir::Id> nodes, bool as_regions, ir::Function& function);

 private:
  using BlockId = uint32_t;  // 0 for none.

  // What a branch to a block means while the block is the target of an open construct.
  enum class Role : uint8_t { kNone, kIfMerge, kBreak, kContinue, kHeader, kCase };

  struct Block {
    ir::Id label;
    uint32_t begin = 0;  // In `nodes_`, after the label.
    uint32_t end = 0;
    ir::Id merge_instruction;
    bool visited = false;
    Role role = Role::kNone;
    uint32_t target = 0;  // In `targets_`.
    ir::Id incoming;      // Scratch: the value that the phi being resolved takes from this block.
  };

  struct Target {
    ir::LabelId label;
    uint32_t depth = 0;     // Of the regions that lead straight to it.
    bool indirect = false;  // Reached from deeper down as well.
    std::vector<BlockId> predecessors;
  };

  // Phis change only once the whole function is known to have a structure.
  struct PhiUpdate {
    ir::Id phi;
    ir::Range operands;
    bool single = false;  // One predecessor and no label: it becomes a copy.
  };

  // How a block is entered: from one predecessor, or by a label whose phis stand for the block's.
  struct Entrance {
    BlockId predecessor = 0;
    ir::Range phis;
  };

  struct Case {
    BlockId block = 0;
    bool own = false;  // It begins a case construct, and is not the way out of one.
  };

  Status SplitBlocks(ir::Function& function);
  BlockId BlockOf(ir::Id label);
  std::span<const ir::Id> PhisOf(BlockId block) const;
  bool IsLoopHeader(BlockId block) const;

  uint32_t Open(BlockId block, Role role, uint32_t depth);
  Entrance Close(BlockId block);
  ir::Range Incoming(ir::Id phi, std::span<const BlockId> predecessors);
  void AppendExit(uint32_t target, BlockId from);
  void Leave(BlockId from, BlockId to);
  ir::Range Seal(size_t start);
  ir::Region ReadRegion(BlockId block, Entrance entrance);

  void ReadSequence(BlockId block, Entrance entrance);
  // Each gives the block at which the sequence goes on, or none.
  BlockId ReadBlock(BlockId block, Entrance& entrance);
  BlockId ReadLoop(BlockId header, Entrance& entrance);
  BlockId ReadSelection(BlockId block, Entrance& entrance);
  BlockId FallsInto(BlockId block, size_t& fuel);
  std::vector<Case> OpenCases(BlockId header);
  BlockId ReadSwitch(BlockId block, Entrance& entrance);
  BlockId ReadBareConditional(BlockId block);
  void AppendConstruct(Op op, BlockId block, ir::LabelId merge, std::span<const ir::Region> regions,
                       std::span<const uint32_t> control);
  void Commit();

  ir::Module& module_;
  std::span<const ir::Id> nodes_;
  std::vector<Block> blocks_;
  ir::SideTable<BlockId> block_of_;  // Of labels, some of other functions.
  std::vector<Target> targets_;      // Those past `open_targets_` keep their capacity.
  uint32_t open_targets_ = 0;
  std::vector<PhiUpdate> updates_;
  Arena<ir::Id> pending_;  // Nodes of the regions that are being read, innermost last.
  std::vector<ir::Id> scratch_;
  uint32_t outermost_break_ = 0;  // In `targets_`, within the selection being read.
  uint32_t depth_ = 0;
  bool failed_ = false;
  bool too_deep_ = false;
};

}  // namespace spvfold::binary
