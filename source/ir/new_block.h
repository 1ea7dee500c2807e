// Adds a block of uniforms, push constants or storage to a module.
#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace spvfold::ir {

struct NewBlock {
  struct Member {
    Id type;
    uint32_t offset = 0;
    std::string name;  // May be empty.
  };

  StorageClass storage = StorageClass::Uniform;
  Decoration kind = Decoration::Block;
  uint32_t set = 0;
  uint32_t binding = 0;
  bool read_only = false;  // For a storage buffer.
  std::string name;        // Of the variable; may be empty.
  std::vector<Member> members;
};

// Gives the variable. Like its types, it is written only if something uses it.
Id AddBlock(Module& module, const NewBlock& block);

// Gives the variable of a block a type of its own, with more members. Whatever uses it as a whole
// is then invalid.
void ExtendBlock(Module& module, Id variable, std::span<const NewBlock::Member> members);

// A type of its own, whose length may be set later through its second operand.
Id AddArrayType(Module& module, Id element, uint32_t length, uint32_t stride);

}  // namespace spvfold::ir
