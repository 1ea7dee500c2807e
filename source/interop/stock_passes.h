// The part of interop that needs SPIRV-Tools' optimizer. Where that is a shared library, binding it
// takes longer than folding a small shader, so this part is then a module that is loaded on demand.
#pragma once

#include "interop/spirv_tools.h"

namespace spvfold::interop {

// As the functions of these names in spirv_tools.h.
struct StockPasses {
  decltype(&CheckStockFlag) check;
  decltype(&ExpandStockFlag) expand;
  decltype(&RunStockPasses) run;
};

}  // namespace spvfold::interop

extern "C" [[gnu::visibility("default")]] const spvfold::interop::StockPasses*
spvfold_stock_passes();
