#include "differential/pipelines.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "differential/expressions.h"
#include "differential/float_shaders.h"
#include "spvfold/spvfold.h"
#include "support/vulkan.h"
#include "verify/verify.h"

namespace spvfold::test {
namespace {

using enum Stage;

struct Varying {
  const char* type;
  const char* suffix;
  int locations;
  std::vector<const char*> lanes;
};

const Varying kVaryings[] = {
    {"float", "", 1, {""}},
    {"vec2", "", 1, {".x", ".y"}},
    {"vec3", "", 1, {".x", ".y", ".z"}},
    {"vec4", "", 1, {".x", ".y", ".z", ".w"}},
    {"ivec2", "", 1, {".x", ".y"}},
    {"mat2", "", 2, {"[0].x", "[0].y", "[1].x", "[1].y"}},
    {"float", "[2]", 2, {"[0]", "[1]"}},
    {"Pair", "", 2, {".a", ".b.x", ".b.y"}},
};

struct Link {
  const Varying* varying;
  std::string layout;
  std::string name;
};

class PipelineGenerator {
 public:
  explicit PipelineGenerator(uint64_t seed) : dice_(seed) {}

  std::vector<Stage> Stages() {
    const std::vector<Stage> choices[] = {
        {kVertex, kFragment},
        {kVertex, kGeometry, kFragment},
        {kMesh, kFragment},
        {kVertex, kTessellationControl, kTessellationEvaluation, kFragment},
        {kVertex, kTessellationControl, kTessellationEvaluation, kGeometry, kFragment}};
    return choices[dice_.Below(std::size(choices))];
  }

  // Call it for each stage in order.
  std::string Next(Stage stage) {
    inputs_ = std::exchange(outputs_, stage == kFragment ? std::vector<Link>() : Links());
    stage_ = stage;
    values_.clear();
    const bool own_vertex = stage == kTessellationControl || stage == kMesh;
    std::string text =
        "#version 460\n" + Head() +
        "struct Pair { float a; vec2 b; };\nlayout(push_constant) uniform Push { float k; };\n";
    for (const Link& link : inputs_) text += Declare(link, "in ", stage != kFragment);
    for (const Link& link : outputs_) text += Declare(link, "out ", own_vertex);
    text += "void main() {\n";
    if (stage == kFragment)
      return text + "color = vec4(" + Sum() + ", " + Sum() + ", " + Sum() + ", 1);\n}\n";
    if (stage == kVertex)
      text +=
          "vec2 p = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2);\ngl_Position = vec4(p * "
          "2.0 - 1.0, 0, 1);\n";
    if (stage == kMesh)
      text += "SetMeshOutputsEXT(3, 1);\nvec2 p = vec2(gl_LocalInvocationIndex, k);\n";
    if (stage == kTessellationControl) text += "gl_TessLevelInner[0] = " + Sum() + ";\n";
    if (stage == kTessellationEvaluation || stage == kGeometry)
      text += "gl_Position = vec4(" + Sum() + ");\n";
    const std::string vertex = stage == kMesh ? "[gl_LocalInvocationIndex]"
                               : own_vertex   ? "[gl_InvocationID]"
                                              : "";
    for (int emitted = 0; emitted < (stage == kGeometry ? 3 : 1); ++emitted) {
      for (const Link& link : outputs_) text += Assign(link, vertex);
      if (dice_.OneIn(3))
        text += "if (k > 0.5) {\n" + Assign(outputs_[dice_.Below(outputs_.size())], vertex) + "}\n";
      if (stage == kGeometry) text += "EmitVertex();\n";
    }
    return text + "}\n";
  }

 private:
  std::string Head() const {
    if (stage_ == kTessellationControl) return "layout(vertices = 3) out;\n";
    if (stage_ == kTessellationEvaluation) return "layout(triangles) in;\n";
    if (stage_ == kGeometry)
      return "layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;\n";
    if (stage_ == kFragment) return "layout(location = 0) out vec4 color;\n";
    return stage_ == kVertex
               ? ""
               : "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 3) "
                 "in;\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;\n";
  }

  std::vector<Link> Links() {
    std::vector<Link> links;
    for (int location = 0, left = 2 + dice_.Below(5); left > 0; --left) {
      const Varying& varying = kVaryings[dice_.Below(std::size(kVaryings))];
      const char* const way =
          varying.type[0] == 'i' ? "flat " : dice_.Pick({"", "", "", "flat ", "noperspective "});
      links.push_back({&varying, "layout(location = " + std::to_string(location) + ") " + way,
                       "v" + std::to_string(names_++)});
      location += varying.locations;
    }
    return links;
  }

  static std::string Declare(const Link& link, const char* direction, bool arrayed) {
    return link.layout + direction + link.varying->type + " " + link.name + (arrayed ? "[]" : "") +
           link.varying->suffix + ";\n";
  }

  std::string Read() {
    if (inputs_.empty()) return dice_.Pick({"p.x", "p.y"});
    const Link& link = inputs_[dice_.Below(inputs_.size())];
    const std::string vertex = stage_ == kFragment ? "" : dice_.Pick({"[0]", "[1]", "[2]"});
    const bool indexed = link.varying->suffix[0] != 0 && dice_.OneIn(3);
    return "float(" + link.name + vertex +
           (indexed ? "[int(k > 0.25)]"
                    : link.varying->lanes[dice_.Below(link.varying->lanes.size())]) +
           ")";
  }

  std::string Sum() {
    std::string sum = Read();
    for (int i = dice_.Below(3); i > 0; --i) sum += dice_.Pick({" + ", " * ", " - k * "}) + Read();
    return sum;
  }

  std::string Value() {
    if (dice_.OneIn(4)) return dice_.Pick({"0.0", "1.0", "3.0"});
    if (!values_.empty() && dice_.OneIn(3)) return values_[dice_.Below(values_.size())];
    return values_.emplace_back("floor(" + Sum() + " * 4.0)");
  }

  std::string Assign(const Link& link, const std::string& vertex) {
    const std::string type = link.varying->type;
    std::string whole, parts;
    for (const char* const lane : link.varying->lanes) {
      const std::string value = type[0] == 'i' ? "int(" + Value() + ")" : Value();
      whole += (whole.empty() ? "" : ", ") + value;
      parts.append(link.name + vertex + lane + " = ").append(value + ";\n");
    }
    if (type == "Pair" || dice_.OneIn(3)) return parts;
    return link.name + vertex + " = " + type + link.varying->suffix + "(" + whole + ");\n";
  }

  Dice dice_;
  Stage stage_ = kVertex;
  std::vector<Link> inputs_, outputs_;
  std::vector<std::string> values_;
  int names_ = 0;
};

bool DrawsTheSame(std::span<const Words> before, std::span<const Result> after) {
  for (const uint32_t k : {0x3E00'0000U, 0x3F40'0000U}) {
    const auto draw = [&](const Words& vertex, const Words& fragment) {
      return RunFragment(fragment,
                         {.push_constants = {k}, .size = {8, 8, 1}, .vertex_shader = vertex})
          .pixels;
    };
    const auto near = [](float a, float b) { return std::abs(a - b) <= 1e-3F * (1 + std::abs(a)); };
    if (!std::ranges::equal(draw(before[0], before[1]), draw(after[0].words, after[1].words), near))
      return false;
  }
  return true;
}

using Sources = std::vector<std::pair<Stage, std::string>>;

std::string CheckLinked(const Sources& stages, uint64_t seed, bool on_vulkan, int64_t* saved) {
  std::string sources;
  std::vector<Words> modules;
  std::vector<PreparedModule> prepared;
  for (const auto& [stage, source] : stages) {
    sources += "\n" + source;
    prepared.emplace_back(modules.emplace_back(CompileGlsl(source, stage)));
  }
  const LinkResult linked = spvfold::Link(prepared, {.preshader = {!on_vulkan && seed % 3 == 0}});
  if (!linked.diagnostics.empty()) return linked.diagnostics[0].message + sources;

  std::vector<verify::StagePair> pairs;
  for (const Result& stage : linked.stages) {
    if (const std::string error = Validate(stage.words, "vulkan1.2"); !error.empty())
      return error + sources;
    const Words& input = modules[pairs.size()];
    pairs.push_back(
        {input, stage.words, {.seed = seed, .invocations = 64, .preshader = stage.preshader}});
    if (saved != nullptr) *saved += std::ssize(Fold(input).words) - std::ssize(stage.words);
  }
  for (verify::StagePair& pair : pairs) pair.options.allowance = verify::Allowance::kRounding;
  for (const verify::Report& report : verify::ComparePipelines(pairs)) {
    if (report.verdict == verify::Verdict::kSame) continue;
    // A shader may compute nothing but NaNs.
    for (verify::StagePair& pair : pairs)
      pair = {pair.first, pair.first, {.seed = seed, .invocations = 64}};
    const auto is_same = [](const verify::Report& own) {
      return own.verdict == verify::Verdict::kSame;
    };
    const bool excused = report.verdict == verify::Verdict::kNotVerified &&
                         !std::ranges::all_of(verify::ComparePipelines(pairs), is_same);
    return excused ? "" : verify::Describe(report) + sources;
  }
  return !on_vulkan || DrawsTheSame(modules, linked.stages) ? "" : "the pictures differ" + sources;
}

}  // namespace

std::string CheckPipeline(uint64_t seed, bool on_vulkan, int64_t* saved) {
  PipelineGenerator generator(seed);
  Sources sources;
  for (const Stage stage : on_vulkan ? std::vector{kVertex, kFragment} : generator.Stages())
    sources.emplace_back(stage, generator.Next(stage));
  return CheckLinked(sources, seed, on_vulkan, saved);
}

std::string CheckFloatPipeline(uint64_t seed) {
  const auto [vertex, fragment] = GenerateFloatShaders(seed);
  return CheckLinked({{kVertex, vertex}, {kFragment, fragment}}, seed, false, nullptr);
}

}  // namespace spvfold::test
