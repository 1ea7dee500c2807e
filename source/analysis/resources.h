// What an application binds or pushes. Each of these takes a module as it was read, too.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"

namespace spvfold::analysis {

// Where the application puts a resource. The push constants come first.
struct Slot {
  bool bound = false;  // If not, it is the push constants.
  uint32_t set = 0;
  uint32_t binding = 0;

  // "push", or as in "0.1".
  std::string text() const;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the implied comparison with 0.
  std::strong_ordering operator<=>(const Slot&) const = default;
};

struct Resource {
  enum class Kind : uint8_t { kParameters, kStorage, kOther };

  ir::Id variable;
  ir::Id type;  // What the variable holds.
  Slot slot;
  Kind kind = Kind::kOther;  // An array of blocks is kOther.
};

// In the order of the module.
std::vector<Resource> ListResources(const ir::Module& module);

// That of the variable, or else that of its type. May be empty.
std::string NameOf(const ir::Module& module, const Resource& resource);

// Past the last byte of a block, with the padding that the layout rules ask for after it. None if
// that depends on a length that is not known.
std::optional<uint32_t> EndOf(const ir::Module& module, ir::Id block);

}  // namespace spvfold::analysis
