// Finds the reads of baked members. Each stays, followed by the instructions that put the baked
// parts over its result; where those are all of it, the sweep removes the read.

#include <algorithm>
#include <map>
#include <optional>

#include "bake/baked_value.h"
#include "bake/baking.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::bake {
namespace {

using ir::Id;
using ir::Module;

struct Access {
  const Baking::Variable* variable = nullptr;
  const Targets& targets;
  std::vector<Id> indices;  // One for each dimension.
};

bool DerivesPointer(Op op) { return ir::IsAccessChain(op) || op == Op::OpCopyObject; }

// Pointers that differ only in run-time indices share their targets.
class Locator {
 public:
  Locator(const Module& module, const Baking& baking) : module_(module) {
    for (const Baking::Variable& variable : baking.variables) variables_[variable.node] = &variable;
  }

  // None unless the pointer may reach something baked.
  std::optional<Access> Locate(Id pointer) {
    if (module_.type_of(pointer).kind != ir::Type::Kind::kPointer) return std::nullopt;
    std::vector<Id> indices;  // Last first.
    // The bound only matters to a malformed module, whose pointers may form a cycle.
    for (uint32_t links = 0; DerivesPointer(module_[pointer].op) && links < module_.size();
         ++links) {
      for (uint32_t i = module_[pointer].id_count; i-- > 1;)
        indices.push_back(module_.operand(pointer, i));
      pointer = module_.operand(pointer, 0);
    }
    const auto variable = variables_.find(pointer);
    if (variable == variables_.end()) return std::nullopt;

    Path path;
    std::vector<Id> unknown;
    for (auto index = indices.rbegin(); index != indices.rend(); ++index) {
      if (!path.emplace_back(IndexValue(module_, module_.canonical(*index))))
        unknown.push_back(*index);
    }
    const auto [found, fresh] = targets_.try_emplace({pointer, path});
    if (fresh)
      found->second =
          FindTargets(module_, variable->second->contents, module_.type_of(pointer).element, path);
    if (!found->second.any) return std::nullopt;
    return Access{variable->second, found->second, std::move(unknown)};
  }

 private:
  using Path = std::vector<std::optional<uint64_t>>;

  const Module& module_;
  std::map<Id, const Baking::Variable*> variables_;
  std::map<std::pair<Id, Path>, Targets> targets_;
};

// Scopes among the memory operands cannot be shared out between a load and a store.
bool IsSplittableCopy(const Module& module, Id id) {
  return module[id].op == Op::OpCopyMemory && module[id].id_count == 2;
}

struct Escape {
  Id user;
  const Baking::Variable* variable = nullptr;
};

Escape FindEscape(const Module& module, Locator& locator) {
  Escape escape;
  const auto visit = [&](Id id) {
    const Op op = module[id].op;
    const bool followed = op == Op::OpLoad || op == Op::OpArrayLength || DerivesPointer(op) ||
                          IsSplittableCopy(module, id) || IsNonSemantic(module, id);
    if (followed && !module[id].attributes.has(ir::Attributes::kKeepsId)) return;
    for (const uint32_t operand : module.operand_words(id)) {
      if (const std::optional<Access> access = locator.Locate({operand})) {
        escape = {id, access->variable};
      }
    }
  };
  for (const ir::Function& function : module.functions) {
    if (!function.live) continue;
    for (const Id variable : function.variables) visit(variable);
    ForEachNode(module, function.body, visit);
  }
  return escape;
}

Status Refuse(const Baking::Variable& variable, const std::string& reason) {
  return Status::Error("cannot bake into `" + variable.name + "`: " + reason);
}

class Rewriter {
 public:
  Rewriter(Module& module, Locator& locator, ir::Function& function)
      : module_(module),
        editor_(module),
        locator_(locator),
        function_(function),
        values_(editor_, function) {}

  Status Run() {
    Status status;
    ForEachNode(module_, function_.body, [&](Id id) {
      if (status.ok()) status = Rewrite(id);
    });
    editor_.Commit(function_);
    return status;
  }

 private:
  Status Rewrite(Id id) {
    const Op op = module_[id].op;
    if (op == Op::OpFConvert || op == Op::OpSConvert || op == Op::OpUConvert)
      values_.WidenConversion(id);
    if (op != Op::OpLoad && op != Op::OpCopyMemory) return {};
    const std::optional<Access> access =
        locator_.Locate(module_.operand(id, op == Op::OpLoad ? 0 : 1));
    return !access            ? Status()
           : op == Op::OpLoad ? RewriteLoad(*access, id)
                              : RewriteCopy(*access, id);
  }

  Status RewriteLoad(const Access& access, Id id) {
    if (access.targets.too_many) {
      return Refuse(*access.variable, "a run-time index ranges over too many baked elements");
    }
    if (module_[id].type != access.targets.type) {
      return Refuse(*access.variable, "a load from it has the wrong type");
    }
    const Id load = editor_.InsertBefore(id, module_.Copy(id, [](Id operand) { return operand; }));
    const Id value = values_.Build(access.targets, access.indices, load, id);
    if (!value) {
      return Refuse(*access.variable,
                    "it is read whole as a composite of 8- or 16-bit values, which the module "
                    "may only store; declare the Float16, Int16 or Int8 capability");
    }
    editor_.Replace(id, value);
    return {};
  }

  // A first set of memory operands is the target's, and the source's too unless a second follows.
  Status RewriteCopy(const Access& access, Id id) {
    const std::vector<uint32_t> words(module_.literals(id).begin(), module_.literals(id).end());
    const size_t first_size = (module_.literal(id, 0) & MemoryAccess::kAligned) != 0 ? 2 : 1;
    const std::span<const uint32_t> of_target =
        std::span(words).first(std::min(first_size, words.size()));
    const std::span<const uint32_t> of_source =
        words.size() > first_size ? std::span(words).subspan(first_size) : of_target;

    const Id source = module_.operand(id, 1);
    const Id load =
        module_.Add(Op::OpLoad, module_.type_of(source).element, std::span(&source, 1), of_source);
    editor_.Derive(load, id);
    if (Status status = RewriteLoad(access, editor_.InsertBefore(id, load)); !status.ok())
      return status;
    const Id operands[] = {module_.operand(id, 0), load};
    editor_.Become(id, Op::OpStore, operands, of_target);
    return {};
  }

  Module& module_;
  ir::Editor editor_;
  Locator& locator_;
  ir::Function& function_;
  BakedValueBuilder values_;
};

}  // namespace

bool BakedPointerEscapes(const Module& module, const Baking& baking) {
  Locator locator(module, baking);
  return !baking.variables.empty() && FindEscape(module, locator).user;
}

Status BakeMembers(Module& module, const Baking& baking) {
  if (baking.variables.empty()) return {};
  for (const Baking::Variable& variable : baking.variables) {
    if (module.has_sealed && std::ranges::count(module.pinned, variable.node) != 0) {
      return Refuse(variable, "an operand that is newer than this program may name it");
    }
  }
  Locator locator(module, baking);
  if (const Escape escape = FindEscape(module, locator); escape.user) {
    const Op op = module[escape.user].op;
    return Refuse(*escape.variable,
                  op == Op::OpFunctionCall
                      ? "a pointer to it is passed to a function that is not inlined"
                      : std::string("a pointer to it is an operand of ") + grammar::Info(op).name);
  }
  for (ir::Function& function : module.functions) {
    if (!function.live || !function.body) continue;
    Status status = Rewriter(module, locator, function).Run();
    if (!status.ok()) return status;
  }
  return {};
}

}  // namespace spvfold::bake
