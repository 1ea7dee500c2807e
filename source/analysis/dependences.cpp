#include "analysis/dependences.h"

namespace spvfold::analysis {

void Dependences::ScanEffect(const ir::Function& function, ir::Id id) {
  const Op op = module_[id].op;
  if (op == Op::OpReturnValue) return edges_.push_back({function.node, module_.operand(id, 0)});
  if (op != Op::OpFunctionCall) {
    for (const uint32_t operand : module_.operand_words(id)) {
      if (IsPointer({operand})) edges_.emplace_back(PointerRoot(module_, {operand}), id);
    }
    return;
  }
  const std::optional<uint32_t> callee = module_.FunctionIndex(module_.operand(id, 0));
  if (!callee) return;
  const std::vector<ir::Id>& parameters = module_.functions[*callee].parameters;
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    const ir::Id argument = module_.operand(id, i + 1);
    edges_.emplace_back(parameters[i], argument);
    if (IsPointer(argument)) edges_.emplace_back(PointerRoot(module_, argument), parameters[i]);
  }
}

}  // namespace spvfold::analysis
