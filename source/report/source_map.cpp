#include "report/source_map.h"

#include "ir/origin.h"
#include "ir/traits.h"
#include "support/limits.h"

namespace spvfold::report {

using enum DebugOp;
using ir::Id;

SourceMap::SourceMap(const ir::Module& module) : module_(module) {
  if (!module.debug.present()) return;
  const auto count = static_cast<uint32_t>(module.sources.size());
  for (Id id{1}; id.index < count; ++id.index) {
    const std::optional<DebugOp> op = DebugOpOf(module, id);
    if (op == DebugDeclare || op == DebugValue)
      variables_[module.operand(id, 2)] = module.operand(id, 1);
    if (op == DebugGlobalVariable)
      variables_[module.operand(id, HasLiteralNumbers(module, id) ? 6 : 8)] = id;
  }
  // From each assignment back through the expression that it stores.
  for (Id id{count - 1}; id; --id.index) {
    const bool stores = module[id].op == Op::OpStore;
    if (!stores && (module[id].op == Op::OpLoad || module[id].has(ir::Node::kGlobal))) continue;
    const Id variable = variables_.Get(stores ? PointerRoot(module, module.operand(id, 0)) : id);
    for (uint32_t i = stores ? 1 : 0; variable && i < module[id].id_count; ++i) {
      const Id operand = module.operand(id, i);
      const bool is_pointer = module.type_of(operand).kind == ir::Type::Kind::kPointer;
      if (!is_pointer && !variables_.Get(operand)) variables_[operand] = variable;
    }
  }
}

std::string SourceMap::StringOf(Id id) const {
  if (module_[id].op != Op::OpString) return "";
  return grammar::ReadString(module_.instruction(module_.source(id).offset).subspan(2));
}

SourceLine SourceMap::InScope(Id scope, uint32_t line) const {
  SourceLine found{.line = line};
  for (uint32_t depth = 0; depth <= ir::kMaxNesting; ++depth) {
    const std::optional<DebugOp> op = DebugOpOf(module_, scope);
    if (op != DebugFunction && op != DebugLexicalBlock) break;
    const Id source = module_.operand(scope, op == DebugFunction ? 3 : 1);
    if (depth == 0) found.file = StringOf(module_.operand(source, 1));
    if (op == DebugFunction) {
      found.function = StringOf(module_.operand(scope, 1));
      break;
    }
    scope = module_.operand(scope, HasLiteralNumbers(module_, scope) ? 2 : 4);
  }
  return found;
}

SourceLine SourceMap::LineOf(Id origin) const {
  const Id input = module_.input(origin);
  const auto [scope, line] = module_.debug.places.Get(input);
  SourceLine found = InScope(module_.operand(scope, 1), 0);
  if (line) {
    found.file = StringOf(module_.operand(module_.operand(line, 1), 1));
    found.line = module_.literal(module_.operand(line, 2), 0);
  } else if (const Id core_line = module_.sources[input.index].line) {
    found.file = StringOf(module_.operand(core_line, 0));
    found.line = module_.literal(core_line, 0);
  }
  return found;
}

std::vector<SourceLine> SourceMap::CallsOf(Id origin) const {
  std::vector<SourceLine> calls;
  // Whoever made the input may have inlined already.
  const auto add_earlier = [&](Id input) {
    Id site = module_.operand(module_.debug.places.Get(input).scope, 2);
    for (uint32_t i = 0; i < kMaxInlineDepth && DebugOpOf(module_, site) == DebugInlinedAt; ++i) {
      const bool literal = HasLiteralNumbers(module_, site);
      const uint32_t line =
          literal ? module_.literal(site, 1) : module_.literal(module_.operand(site, 1), 0);
      calls.push_back(InScope(module_.operand(site, literal ? 1 : 2), line));
      site = module_.operand(site, literal ? 2 : 3);
    }
  };
  add_earlier(module_.input(origin));
  for (const Id call : InlinedCalls(module_, origin)) {
    calls.push_back(LineOf(call));
    add_earlier(call);
  }
  return calls;
}

std::string SourceMap::VariableOf(Id origin) const {
  return origin ? StringOf(module_.operand(variables_.Get(module_.input(origin)), 1)) : "";
}

}  // namespace spvfold::report
