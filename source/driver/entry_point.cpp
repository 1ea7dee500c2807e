#include "driver/entry_point.h"

#include <algorithm>

#include "analysis/calls.h"
#include "bake/json.h"
#include "binary/reader.h"
#include "binary/writer.h"
#include "driver/recipe.h"
#include "grammar/first_word.h"

namespace spvfold::driver {
namespace {

using ir::Id;

std::string EntryName(const ir::Module& module, Id entry) {
  return grammar::ReadString(module.instruction(module.source(entry).offset).subspan(3));
}

std::vector<Id> EntryPoints(const ir::Module& module) {
  std::vector<Id> entries = module.preamble;
  std::erase_if(entries, [&](Id id) { return module[id].op != Op::OpEntryPoint; });
  return entries;
}

void DropOthers(ir::Module& module, Id kept) {
  const Id function = module.operand(kept, 0);
  for (const Id entry : EntryPoints(module)) {
    const Id other = module.operand(entry, 0);
    if (other != function)
      std::erase(module.root_functions, module.FunctionIndex(other).value_or(0));
  }
  std::erase_if(module.preamble, [&](Id id) {
    const Op op = module[id].op;
    if (op == Op::OpEntryPoint) return id != kept;
    return (op == Op::OpExecutionMode || op == Op::OpExecutionModeId) &&
           module.operand(id, 0) != function;
  });
  for (ir::Function& each : module.functions) each.live = false;
  for (const uint32_t reached : analysis::CallGraph(module).order)
    module.functions[reached].live = true;
  for (const Id id : module.declarations) {
    if (module[id].op == Op::OpVariable) module[id].flags |= ir::Node::kDispensable;
  }
  for (const uint32_t listed : module.operand_words(kept))
    module[Id{listed}].flags &= ~ir::Node::kDispensable;
}

}  // namespace

Status SelectEntryPoint(const ir::Module& module, const std::string& name,
                        std::vector<uint32_t>& words) {
  const std::vector<Id> entries = EntryPoints(module);
  std::string known;
  std::vector<size_t> found;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::string own = EntryName(module, entries[i]);
    known += (i == 0 ? "`" : ", `") + bake::Printable(own) + "`";
    if (own == name || name.empty()) found.push_back(i);
  }
  if (entries.empty()) return Status::Error("it has no entry point");
  if (found.empty())
    return Status::Error("it has no entry point `" + bake::Printable(name) + "`, only " + known);
  if (found.size() > 1) {
    return Status::Error("it has the entry points " + known +
                         (name.empty() ? R"(; name one, as in {"file": ..., "entry": ...})"
                                       : ", so the name does not tell them apart"));
  }
  if (entries.size() == 1) return {};
  Snapshot read;
  if (Status status = Read(module.words, binary::Bodies::kBlocks, read.module).status; !status.ok())
    return status;
  Program program;
  Stage& stage =
      program.stages.emplace_back(std::move(read), Role{}, rules::Settings{}, /*logs=*/false);
  DropOthers(stage.module, EntryPoints(stage.module)[found[0]]);
  program.Run(DeclaringRecipe());
  std::optional<std::vector<uint32_t>> written = binary::Write(stage.module);
  if (!written) return Status::Error("it passes SPIR-V's limit on ids");
  words = std::move(*written);
  return {};
}

}  // namespace spvfold::driver
