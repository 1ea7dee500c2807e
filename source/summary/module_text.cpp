#include "summary/module_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "grammar/first_word.h"
#include "grammar/grammar.h"
#include "interop/spirv_tools.h"

namespace spvfold::summary {
namespace {

using Words = std::span<const uint32_t>;

template <typename Visit>
void ForEachInstruction(Words words, const Visit& visit) {
  for (size_t at = grammar::kHeaderWords; at < words.size(); at += grammar::WordCount(words[at]))
    visit(grammar::OpcodeOf(words[at]), words.subspan(at, grammar::WordCount(words[at])));
}

const char* StageName(ExecutionModel model) {
  using enum ExecutionModel;
  constexpr std::pair<ExecutionModel, const char*> kNames[] = {
      {Vertex, "vertex"},
      {TessellationControl, "tessellation"},
      {TessellationEvaluation, "tessellation"},
      {Geometry, "geometry"},
      {Fragment, "fragment"},
      {GLCompute, "compute"},
      {Kernel, "kernel"},
      {TaskEXT, "task"},
      {TaskNV, "task"},
      {MeshEXT, "mesh"},
      {MeshNV, "mesh"}};
  for (const auto& [known, name] : kNames) {
    if (known == model) return name;
  }
  return model >= RayGenerationKHR && model <= CallableKHR ? "ray tracing" : "other";
}

// For SPIR-V 1.0, glslang puts its options before the text.
void DropPreamble(std::string& text) {
  constexpr std::string_view kEnd = "#line 1\n";
  const size_t end = text.find(kEnd);
  if (text.starts_with("// OpModuleProcessed") && end != std::string::npos)
    text.erase(0, end + kEnd.size());
}

}  // namespace

std::string StageOf(Words words) {
  std::set<std::string_view> seen;
  std::string text;
  ForEachInstruction(words, [&](Op op, Words in) {
    if (op != Op::OpEntryPoint || in.size() < 2) return;
    const char* const name = StageName(ExecutionModel{in[1]});
    if (seen.insert(name).second) text.append(text.empty() ? "" : ", ").append(name);
  });
  return text;
}

std::map<std::string, std::string> EmbeddedSources(Words words) {
  std::map<uint32_t, std::string> strings;  // And the names of instruction sets.
  std::map<std::string, std::string> sources;
  std::string* last = nullptr;
  ForEachInstruction(words, [&](Op op, Words in) {
    if ((op == Op::OpString || op == Op::OpExtInstImport) && in.size() > 2) {
      strings[in[1]] = grammar::ReadString(in.subspan(2));
    } else if (op == Op::OpSource && in.size() > 4) {
      *(last = &sources[strings[in[3]]]) = grammar::ReadString(in.subspan(4));
    } else if (op == Op::OpSourceContinued && last != nullptr) {
      *last += grammar::ReadString(in.subspan(1));
    } else if (op == Op::OpExtInst && in.size() > 5 && strings[in[3]].ends_with("DebugInfo.100")) {
      const DebugOp debug{in[4]};
      if (debug == DebugOp::DebugSource && in.size() > 6)
        *(last = &sources[strings[in[5]]]) = strings[in[6]];
      if (debug == DebugOp::DebugSourceContinued && last != nullptr) *last += strings[in[5]];
    }
  });
  for (auto& [file, text] : sources) DropPreamble(text);
  std::erase_if(sources, [](const auto& entry) { return entry.second.empty(); });
  return sources;
}

bake::Json Listing(Words words, const bake::Json& costs) {
  std::vector<size_t> starts;
  ForEachInstruction(words, [&](Op op, Words in) {
    if (op == Op::OpFunction || !starts.empty()) starts.push_back(in.data() - words.data());
  });
  std::string all;
  if (!interop::Disassemble(words, all).ok()) return {};
  // From the end, since a string before the functions may take several lines.
  std::vector<std::string_view> lines(starts.size());
  std::string_view rest = all;
  for (size_t i = lines.size(); i-- > 0 && !rest.empty();) {
    rest.remove_suffix(1);
    lines[i] = rest.substr(rest.rfind('\n') + 1);
    rest.remove_suffix(lines[i].size());
    lines[i].remove_prefix(std::min(lines[i].find_first_not_of(' '), lines[i].size()));
  }
  std::string text;
  for (const std::string_view line : lines) text.append(line).append("\n");
  bake::Json by_line = bake::Json::array();
  for (const bake::Json& cost : costs) {
    const auto start = std::ranges::lower_bound(starts, cost[0].get<size_t>());
    by_line.push_back({start - starts.begin() + 1, cost[1]});
  }
  return {{"text", text}, {"costs", by_line}};
}

}  // namespace spvfold::summary
