// Writes nodes as instructions, and hands out their ids.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "binary/debug_writer.h"
#include "ir/module.h"

namespace spvfold::binary {

// Globals of the input keep their ids. Everything else takes the lowest id that is free. The module
// must gain no node meanwhile.
class Emitter {
 public:
  explicit Emitter(ir::Module& module) : module_(module), debug_(module), ids_(module.size()) {}

  uint32_t IdOf(ir::Id node) { return ids_[node.index] != 0 ? ids_[node.index] : Assign(node); }
  // Another id for a local node that is written once more.
  void Renumber(ir::Id node) { Assign(node); }
  bool HasId(ir::Id node) const { return ids_[node.index] != 0; }
  uint32_t FreshId() {
    if (next_id_ == free_end_) FindFreeIds();
    return next_id_++;
  }
  uint32_t bound() const { return std::max(bound_, next_id_); }

  void Write(ir::Id id);
  void Write(Op op, std::initializer_list<uint32_t> operands) { Write(op, std::span(operands)); }
  void Write(Op op, std::span<const uint32_t> operands);

  // Puts the node's source line in force.
  void WriteLine(ir::Id node) {
    if (module_.has_lines) ChangeLine(module_.source(node).line);
  }
  void EndLine() { ChangeLine({}); }
  void BlockEnded() {
    line_ = {};
    debug_.BlockEnded();
  }

  // The same for an instruction after a block's phis and variables, where debug information may
  // stand too. See DebugWriter.
  void WritePlace(ir::Id node) {
    if (module_.debug.present()) debug_.WritePlace(*this, node);
    WriteLine(node);
  }
  void WriteValues(ir::Id node) {
    if (module_.debug.present()) debug_.WriteValues(*this, node);
  }
  void BeginBody(const ir::Function& function) { debug_.BeginBody(*this, function); }
  void EndBodies() { debug_.ForgetRemoved(*this); }

  // Globals in the order in which they first got an id: those that something refers to.
  std::span<const ir::Id> used_globals() const { return used_globals_.view(); }

  struct Local {
    ir::Id node;
    uint32_t id;
  };
  // The nodes that have names or decorations, but for the globals of the input.
  std::span<const Local> annotated() const { return annotated_.view(); }

  Arena<uint32_t> words;
  bool overflowed = false;  // An instruction is too long, or nests too deep.

 private:
  uint32_t Assign(ir::Id id);
  bool WriteAsConstruct(ir::Id shuffle);
  void FindFreeIds();
  void ChangeLine(ir::Id line);
  uint32_t* Begin(Op op, size_t size);

  const ir::Module& module_;
  DebugWriter debug_;
  std::vector<uint32_t> ids_;
  Arena<ir::Id> used_globals_;
  Arena<Local> annotated_;
  uint32_t next_id_ = 1;
  uint32_t free_end_ = 1;  // Of the run of free ids that `next_id_` is in.
  uint32_t bound_ = 1;     // Of the ids that globals keep.
  ir::Id line_;
};

}  // namespace spvfold::binary
