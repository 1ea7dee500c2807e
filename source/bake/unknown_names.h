// Names that the user gave and a module lacks, and the messages about them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spvfold/spvfold.h"

namespace spvfold::bake {

struct UnknownName {
  std::string name;
  std::string origin;
  std::string cause;  // If it is more than that the name does not exist.
};

// How a message names where a value came from, and a name.
std::string Lead(const std::string& origin);
std::string Ticked(std::string_view name);

// The names that neither of two blocks or modules knows. Whatever lacks `a` lacks `a.b` too.
std::vector<UnknownName> UnknownToBoth(std::span<const UnknownName> first,
                                       std::span<const UnknownName> second);

// A message for each of the first names, with the nearest known ones, and one for the rest.
std::vector<std::string> DescribeUnknown(std::span<const UnknownName> unknown,
                                         std::span<const ConstantInfo> known);

// Gathers the names that none of several modules knows.
class UnknownToAll {
 public:
  void Add(const std::vector<UnknownName>& unknown, std::span<const ConstantInfo> known);
  bool empty() const { return unknown_.empty(); }
  std::vector<std::string> Messages() const;

 private:
  size_t modules_ = 0;
  std::vector<UnknownName> unknown_;
  std::vector<ConstantInfo> known_;
};

}  // namespace spvfold::bake
