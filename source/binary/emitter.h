// Writes nodes as instructions, and hands out their ids.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "ir/module.h"

namespace spvfold::binary {

// Globals of the input keep their ids. Everything else takes the lowest id that is free.
class Emitter {
 public:
  explicit Emitter(const ir::Module& module) : module_(module), ids_(module.size()) {}

  uint32_t IdOf(ir::Id node) {
    if (node.index >= ids_.size()) ids_.resize(module_.size());
    return ids_[node.index] != 0 ? ids_[node.index] : Assign(node);
  }
  // Another id for a local node that is written once more.
  void Renumber(ir::Id node) { Assign(node); }
  bool HasId(ir::Id node) const { return node.index < ids_.size() && ids_[node.index] != 0; }
  uint32_t FreshId();
  uint32_t bound() const { return bound_; }

  void Write(ir::Id id);
  void Write(Op op, std::initializer_list<uint32_t> operands) { Write(op, std::span(operands)); }
  void Write(Op op, std::span<const uint32_t> operands);

  // Puts the node's source line in force.
  void WriteLine(ir::Id node) {
    if (module_.has_lines) ChangeLine(module_.source(node).line);
  }
  void EndLine() { ChangeLine({}); }
  void BlockEnded() { line_ = {}; }

  // Globals in the order in which they first got an id: those that something refers to.
  const std::vector<ir::Id>& used_globals() const { return used_globals_; }

  struct Local {
    ir::Id node;
    uint32_t id;
  };
  // The locals that have names or decorations.
  const std::vector<Local>& annotated() const { return annotated_; }

  Arena<uint32_t> words;
  bool overflowed = false;  // An instruction was too long to encode.

 private:
  uint32_t Assign(ir::Id id);
  void ChangeLine(ir::Id line);
  uint32_t* Begin(Op op, size_t size);

  const ir::Module& module_;
  std::vector<uint32_t> ids_;
  std::vector<ir::Id> used_globals_;
  std::vector<Local> annotated_;
  uint32_t next_id_ = 1;
  uint32_t bound_ = 1;
  ir::Id line_;
};

}  // namespace spvfold::binary
