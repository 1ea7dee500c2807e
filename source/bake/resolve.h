// From the names and values that the user gave to the nodes and bits of one module.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bake/baking.h"
#include "bake/catalog.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::bake {

struct UnknownName {
  std::string name;
  std::string origin;
  std::string cause;  // If it is more than that the name does not exist.
};

struct Resolution {
  Status status;  // An unknown name is no error here.
  Baking baking;
  std::vector<UnknownName> unknown;
};

// Takes a module as it was read.
Resolution Resolve(const ir::Module& module, const Catalog& catalog, const Options& options,
                   const Specialization& specialization);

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
