#include "kernels/path.h"

#include "kernels/table.h"

namespace spvfold::kernels {

std::optional<Path> FindPath(std::string_view name) {
  if (name == "reference") return Path{};
  for (const Table* table : SupportedTables()) {
    if (name == "auto" || name == table->name) return Path{table};
  }
  if (name == "auto") return Path{};
  return std::nullopt;
}

std::vector<std::string> PathNames() {
  std::vector<std::string> names = {"reference"};
  for (const Table* table : SupportedTables()) names.emplace_back(table->name);
  return names;
}

// The default environment also clears the flush-to-zero bits of MXCSR and FPCR.
DefaultFloatState::DefaultFloatState() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatState::~DefaultFloatState() { std::fesetenv(&saved_); }

}  // namespace spvfold::kernels
