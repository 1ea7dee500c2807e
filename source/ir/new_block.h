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
  };

  StorageClass storage = StorageClass::Uniform;
  Decoration kind = Decoration::Block;
  uint32_t set = 0;
  uint32_t binding = 0;
  std::string name;  // Of the variable; may be empty.
  std::vector<Member> members;
};

// Gives the variable. Like its types, it is written only if something uses it.
Id AddBlock(Module& module, const NewBlock& block);

// A type of its own, whose length may be set later through its second operand.
Id AddArrayType(Module& module, Id element, uint32_t length, uint32_t stride);

}  // namespace spvfold::ir
