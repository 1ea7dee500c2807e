// What a module lets the user bake, and under which names.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bake/baking.h"
#include "ir/module.h"
#include "spvfold/spvfold.h"

namespace spvfold::bake {

struct SpecConstant {
  ir::Id node;
  std::optional<uint32_t> spec_id;
  std::string name;  // May be empty.
  ir::Type type;
  uint64_t default_bits = 0;
  bool shapes = false;  // A type, an execution mode or the like depends on it.

  std::string number() const { return spec_id ? std::to_string(*spec_id) : ""; }
  // The size of its value in a VkSpecializationInfo.
  size_t bytes() const { return type.is(eval::Kind::kBool) ? 4 : type.shape.width / 8; }
};

// A push-constant or uniform variable. Any of its names may be empty.
struct Block {
  ir::Id node;
  ir::Id type;
  ConstantKind kind = ConstantKind::kUniform;
  std::string instance;
  std::string type_name;
  std::string number;  // "push", or its set and binding as in "0.1".

  const std::string& name() const {
    return !instance.empty() ? instance : !type_name.empty() ? type_name : number;
  }
};

struct Catalog {
  std::vector<SpecConstant> constants;
  std::vector<Block> blocks;

  // Indices of `constants`.
  std::multimap<std::string, size_t> by_name;
  std::multimap<uint32_t, size_t> by_spec_id;
};

// A copy of a module as it was read, with these constants baked and its types described.
ir::Module Declared(const ir::Module& module, const Baking& baking = {});

// The rest take a module whose types are described.
Catalog MakeCatalog(const ir::Module& module);

std::vector<ConstantInfo> ListConstants(const ir::Module& module, const Catalog& catalog);

// The member's name, or else its index.
std::string MemberName(const ir::Module& module, ir::Id type, uint32_t member);

// As in GLSL.
std::string TypeName(const ir::Module& module, ir::Id type);

}  // namespace spvfold::bake
