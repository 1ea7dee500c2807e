// Turns instructions into nodes, and keeps the table from ids to nodes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "binary/reader.h"
#include "ir/module.h"

namespace spvfold::binary {

// Beside their first opcodes, extended sets can be told by these.
inline constexpr uint32_t kSetOfIds = 0;
inline constexpr uint32_t kUnknownSet = kOpCount;

// Whatever fails gives false or none, and leaves its cause in the Reading.
class Decoder {
 public:
  using Words = std::span<const uint32_t>;

  // The module's words must have a header.
  Decoder(ir::Module& module, Reading& reading);

  // Each reads at `offset`. The opcode must be known, and the instruction lie within the module.
  ir::Id Decode(Op op, Words words);
  ir::Id DecodeIds(Op op, Words words) { return DecodeAny(op, words, /*with_literals=*/false); }
  // Checks the operands, and adds to `named` what all but the first may name.
  bool NoteIds(Op op, Words operands);

  // Decodes instructions of a function, and moves on, up to one that needs a closer look.
  void DecodeRun(Arena<ir::Id>& nodes);

  bool ResolveForwardReferences();
  // No new node will be given this id.
  void ReserveId(uint32_t result);

  ir::Id Lookup(uint32_t id) const {
    return id < nodes_by_id_.size() ? nodes_by_id_[id] : ir::Id{};
  }

  [[gnu::cold]] bool Fail(const std::string& message);
  [[gnu::cold]] bool Unsupported(const std::string& what);
  [[gnu::cold]] bool Malformed(Op op);
  [[gnu::cold]] bool Undefined(uint32_t id, size_t user_offset);

  uint32_t offset = grammar::kHeaderWords;
  bool in_function = false;
  ir::Id line;                   // The OpLine in force.
  ir::SideTable<uint32_t> sets;  // Of each OpExtInstImport.
  // Words that are written back as they are, and that are ids or may be.
  std::vector<uint32_t> named;

 private:
  struct Layout;
  struct ForwardReference {
    ir::Id node;
    uint32_t operand;
    uint32_t id;
  };

  static Layout LayoutOf(Op op);
  static const Layout* CommonLayouts();

  ir::Id DecodePlain(Op op, const Layout& layout, const uint32_t* words, uint32_t size);
  ir::Id DecodeAny(Op op, Words words, bool with_literals);
  bool ResolveExtended(Op& op, Words& operands);
  bool Classify(Op op, Words operands);
  bool ClassifyExtended(Words operands);
  bool ClassifySwitch(Words operands);
  bool SplitMixed(Words operands);
  ir::Id Resolve(uint32_t id, ir::Id user, uint32_t operand);
  bool IsType(ir::Id node) const;
  ir::Id Finish(ir::Id id, Words words, uint16_t flags);
  bool Define(uint32_t result, ir::Id node);
  [[gnu::cold]] bool BadId(uint32_t id, const char* fault);

  ir::Module& module_;
  Reading& reading_;
  const Layout* layouts_ = CommonLayouts();
  size_t id_limit_;
  std::vector<ir::Id> nodes_by_id_;
  Arena<ForwardReference> forward_;

  // Scratch for one instruction.
  Arena<ir::Id> ids_;
  std::vector<uint32_t> literals_;
  std::vector<grammar::Word> kinds_;
  bool newer_ = false;  // Than the grammar.
};

}  // namespace spvfold::binary
