#include <cstdio>

#include "passes/pipeline.h"

namespace spvfold::passes {

bool ChecksPasses() {
#ifdef NDEBUG
  return false;
#else
  return true;
#endif
}

// An invalid input can have this effect too, so it must not end the caller's process.
void ReportBrokenPass(const ir::Module&, std::string_view pass, const std::string& fault) {
  std::fprintf(stderr, "spvfold: after %s, %s", std::string(pass).c_str(), fault.c_str());
}

}  // namespace spvfold::passes
