// Takes the place of passes/checks.cpp, so that the checker follows every pass.

#include <cstdlib>
#include <iostream>

#include "passes/pipeline.h"
#include "support/spirv.h"

namespace spvfold::passes {

bool ChecksPasses() { return true; }

void ReportBrokenPass(const ir::Module& module, std::string_view pass, const std::string& fault) {
  if (!test::Validate(module.words).empty()) return;
  std::cerr << "after " << pass << ", " << fault << "\nfrom\n" << test::Disassemble(module.words);
  std::abort();
}

}  // namespace spvfold::passes
