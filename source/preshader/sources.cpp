#include "preshader/sources.h"

#include <algorithm>

#include "bake/json.h"
#include "ir/annotations.h"
#include "support/nearest.h"

namespace spvfold::preshader {
namespace {

std::vector<std::string> NamesOf(const ir::Module& module, const analysis::Resource& resource) {
  std::vector<std::string> names = {FindName(module, resource.variable), resource.slot.text()};
  if (resource.kind != analysis::Resource::Kind::kOther)
    names.push_back(FindName(module, resource.type));
  std::erase(names, "");
  return names;
}

}  // namespace

std::vector<std::string> NumberSources(Modules modules, std::span<const std::string> names,
                                       std::vector<std::string>& unknown) {
  std::vector<std::string> numbers;
  for (const std::string& name : names) {
    const size_t before = numbers.size();
    for (const ir::Module* module : modules) {
      for (const analysis::Resource& resource : analysis::ListResources(*module)) {
        if (std::ranges::count(NamesOf(*module, resource), name) != 0)
          numbers.push_back(resource.slot.text());
      }
    }
    if (numbers.size() == before) numbers.push_back(unknown.emplace_back(name));
  }
  return numbers;
}

std::string DescribeUnknownSource(Modules modules, const std::string& name) {
  std::vector<std::string> known;
  for (const ir::Module* module : modules) {
    for (const analysis::Resource& resource : analysis::ListResources(*module)) {
      if (resource.kind != analysis::Resource::Kind::kOther)
        std::ranges::copy(NamesOf(*module, resource), std::back_inserter(known));
    }
  }
  return "the preshader cannot read `" + bake::Printable(name) + "`: there is no such block" +
         (known.empty() ? ""
                        : "; did you mean `" + bake::Printable(NearestName(name, known)) + "`?");
}

bool CanBeSource(const ir::Module& module, const analysis::Resource& resource) {
  return resource.kind != analysis::Resource::Kind::kOther &&
         module[resource.variable].has(ir::Node::kReadOnly | ir::Node::kNonWritable);
}

Status ChooseSources(std::span<ir::Module* const> modules, const Placement& placement,
                     std::span<const std::string> names, bool ignore_unknown) {
  const std::vector<const ir::Module*> all(modules.begin(), modules.end());
  std::vector<std::string> unknown;
  const std::vector<std::string> numbers = NumberSources(all, names, unknown);
  if (!unknown.empty() && !ignore_unknown)
    return Status::Error(DescribeUnknownSource(all, unknown[0]));
  for (ir::Module* module : modules) {
    module->host_blocks.reset();
    const bool sees = CanSee(*module, placement);
    if (names.empty() && sees) continue;
    module->host_blocks.emplace();
    for (const analysis::Resource& resource : analysis::ListResources(*module)) {
      if (std::ranges::count(numbers, resource.slot.text()) == 0) continue;
      if (sees) module->host_blocks->push_back(resource.variable);
      if (CanBeSource(*module, resource)) continue;
      return Status::Error("the preshader cannot read " + resource.slot.text() + ", which is " +
                           (resource.kind == analysis::Resource::Kind::kOther
                                ? "not one block"
                                : "not declared read-only, or is volatile or coherent"));
    }
  }
  return {};
}

}  // namespace spvfold::preshader
