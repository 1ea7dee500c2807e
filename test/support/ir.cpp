#include "support/ir.h"

#include <sstream>
#include <stdexcept>
#include <utility>

#include "binary/reader.h"
#include "ir/annotations.h"
#include "ir/printer.h"
#include "ir/visitor.h"

namespace spvfold::test {
namespace {

ir::Module Read(const Words& words) {
  if (const std::string fault = Validate(words); !fault.empty()) throw std::runtime_error(fault);
  ir::Module module;
  const binary::Reading reading = binary::Read(words, binary::Bodies::kRegions, module);
  if (!reading.status.ok()) throw std::runtime_error(reading.status.message());
  return module;
}

}  // namespace

Words Exported(const std::string& body, const std::string& globals, const std::string& functions,
               const std::string& decorations) {
  const std::string text = decorations + R"(
    OpDecorate %f LinkageAttributes "f" Export
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %signature = OpTypeFunction %uint %uint %uint %bool
    %local = OpTypePointer Function %uint
    %workgroup = OpTypePointer Workgroup %uint
    %shared = OpVariable %workgroup Workgroup
    %true = OpConstantTrue %bool
    %u0 = OpConstant %uint 0
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    )" + globals + R"(
    %f = OpFunction %uint None %signature
    %a = OpFunctionParameter %uint
    %b = OpFunctionParameter %uint
    %c = OpFunctionParameter %bool
    %entry = OpLabel
    )" + body + "\nOpFunctionEnd\n" +
                           functions;
  std::string names;
  std::istringstream tokens(text);
  for (std::string previous, token; tokens >> token; previous = token) {
    if (token == "=") names += "OpName " + previous + " \"" + previous.substr(1) + "\"\n";
  }
  return Assemble("OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n" +
                  names + text);
}

Ir::Ir(Words words)
    : words_(std::move(words)),
      module(program_.stages
                 .emplace_back(driver::Snapshot{Read(words_)}, driver::Role{},
                               rules::Settings{.checks = true}, /*logs=*/false)
                 .module) {
  program_.Run(driver::DeclaringRecipe());
}

std::string Ir::After(std::initializer_list<const driver::Pass*> passes) {
  for (const driver::Pass* pass : passes) {
    program_.stages[0].pending[pass->index] |= pass->watches;
    program_.Run(std::array{driver::Step{pass}});
  }
  if (!program_.status.ok()) return program_.status.message();
  const std::string text = ir::Print(module);
  return text.substr(text.find('\n'));
}

std::string Ir::Check(ir::Dialect form) const {
  const std::string fault = ir::Check(module, form);
  return fault.substr(0, fault.find('\n'));
}

ir::Id Ir::operator[](std::string_view name) const {
  for (uint32_t i = 1; i < module.sources.size(); ++i) {
    const std::string found = FindName(module, ir::Id{i});
    if (found.substr(0, found.find('(')) == name) return {i};
  }
  throw std::runtime_error("nothing is named " + std::string(name));
}

ir::Id Ir::Find(Op op, int skip) const {
  ir::Id found;
  ForEachNode(module, module.functions[0].body, [&](ir::Id id) {
    if (module[id].op == op && skip-- == 0) found = id;
  });
  if (!found) throw std::runtime_error("no such node in\n" + ir::Print(module));
  return found;
}

}  // namespace spvfold::test
