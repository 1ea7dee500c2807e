// From the names and values that the user gave to the nodes and bits of one module.
#pragma once

#include <vector>

#include "bake/baking.h"
#include "bake/catalog.h"
#include "bake/unknown_names.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::bake {

struct Resolution {
  Status status;  // An unknown name is no error here.
  Baking baking;
  std::vector<UnknownName> unknown;
};

// Takes a module as it was read.
Resolution Resolve(const ir::Module& module, const Catalog& catalog, const Options& options,
                   const Specialization& specialization);

}  // namespace spvfold::bake
