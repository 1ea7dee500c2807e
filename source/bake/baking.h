// Puts the values that the user gave into a module, ahead of the folding.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "support/status.h"

namespace spvfold::bake {

// What is baked of one object in memory. It holds at least one scalar.
struct BakedPart {
  uint32_t index = 0;            // In the object that contains it.
  uint64_t bits = 0;             // Of a scalar.
  std::vector<BakedPart> parts;  // Of a composite, by rising index.

  const BakedPart* Find(uint64_t part) const;
  BakedPart& FindOrAdd(uint32_t part);
};

struct Baking {
  struct Constant {
    ir::Id node;  // A scalar specialization constant.
    uint64_t bits = 0;
  };
  struct Variable {
    ir::Id node;  // A uniform or push-constant variable.
    std::string name;
    BakedPart contents;
  };

  std::vector<Constant> constants;
  std::vector<Variable> variables;
  bool reshapes = false;            // Some constant decides a declaration other than a constant.
  std::vector<ir::Id> frozen_data;  // Specialization constants that are arrays or strings.

  bool empty() const { return constants.empty() && variables.empty() && frozen_data.empty(); }
};

// Makes them plain constants under their own ids. Comes before DeclareGlobals, which then folds
// whatever depends on them.
void BakeConstants(ir::Module& module, const Baking& baking);

// Whether a pointer to something baked goes anywhere but into a load or copy.
bool BakedPointerEscapes(const ir::Module& module, const Baking& baking);

// Gives every read of a baked member its value, or fails. Comes after DeclareGlobals.
Status BakeMembers(ir::Module& module, const Baking& baking);

// Fails if the baked constants have given a type of the written module, `words`, a size that it
// cannot have: less than 1, too large for its place in a block, or not that of its constants.
Status CheckBakedSizes(const ir::Module& module, const Baking& baking,
                       std::span<const uint32_t> words);

}  // namespace spvfold::bake
