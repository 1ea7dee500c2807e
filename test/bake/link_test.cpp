// What linking takes from neighbouring stages, and what it leaves.
#include <gmock/gmock.h>

#include "spvfold/spvfold_c.h"
#include "support/checked_fold.h"
#include "verify/verify.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;

Words Vertex(const std::string& outputs, const std::string& body, bool debug = false) {
  return CompileGlsl("#version 450\nlayout(location = 0) in vec4 p;" + outputs +
                         "void main() { gl_Position = p;" + body + "}",
                     Stage::kVertex, debug);
}

Words Fragment(const std::string& inputs, const std::string& color, bool debug = false) {
  return CompileGlsl("#version 450\nlayout(location = 0) out vec4 color;" + inputs +
                         "void main() { color = vec4(" + color + "); }",
                     Stage::kFragment, debug);
}

LinkResult LinkAll(const std::vector<Words>& stages, const Options& options = {}) {
  return Link(std::vector<PreparedModule>(stages.begin(), stages.end()), options);
}

std::vector<Words> Linked(const std::vector<Words>& stages, const Options& options = {}) {
  const LinkResult result = LinkAll(stages, options);
  EXPECT_TRUE(result.diagnostics.empty()) << result.diagnostics[0].message;
  std::vector<Words> modules;
  std::vector<verify::StagePair> pairs;
  for (const Result& stage : result.stages) {
    EXPECT_EQ(Validate(stage.words, "vulkan1.1"), "");
    pairs.push_back({stages[modules.size()], stage.words, {.invocations = 64}});
    modules.push_back(stage.words);
  }
  for (const verify::Report& report : verify::ComparePipelines(pairs))
    EXPECT_EQ(report.verdict, verify::Verdict::kSame) << Describe(report);
  modules.resize(stages.size());
  return modules;
}

const char* const kTwoOut = "layout(location = 0) out vec2 a; layout(location = 1) out vec2 b;";
const char* const kTwoIn = "layout(location = 0) in vec2 a; layout(location = 1) in vec2 b;";

TEST(Link, DropsUnreadOutputsAndLanesWithTheirArithmetic) {
  for (const bool debug : {false, true}) {
    const std::vector stages = {
        Vertex(kTwoOut, "a = cos(p.xy); b = vec2(sin(p.x), tan(p.y));", debug),
        Fragment(kTwoIn, "(b * 2.0).x", debug)};
    const std::vector linked = Linked(stages);
    EXPECT_EQ(Count(linked[0], "Cos") + Count(linked[0], "Tan"), 0);
    EXPECT_THAT(Disassemble(linked[0]), HasSubstr("%b Location 1"));
    EXPECT_EQ(Count(linked[0], "Location") + Count(linked[1], "Location"), 4);
    EXPECT_EQ(Count(Linked(stages, {.disabled_rules = {"link-unread"}})[0], "Cos"), 1);
  }
}

TEST(Link, FoldsConstantsUntilNothingChanges) {
  const std::vector stages = {Fragment(kTwoIn, "a.x > 1.0 ? b : a, a"),
                              Vertex(kTwoOut, "a = vec2(0.5, p.x); b = sin(p.xy);")};
  EXPECT_EQ(Count(Linked(stages)[1], "Sin"), 0);
  EXPECT_EQ(Count(Linked(stages, {.disabled_rules = {"link-constant"}})[1], "Sin"), 1);
  EXPECT_EQ(
      Count(Linked({stages[0],
                    Vertex(kTwoOut, "a = vec2(0.5); b = sin(p.xy); if (p.z > 0.5) a.x = 2.0;")})[1],
            "Sin"),
      1);
}

TEST(Link, MergesEqualOutputsThatAreInterpolatedAlike) {
  const Words vertex = Vertex(kTwoOut, "a = sin(p.xy); b = a.yx;");
  EXPECT_EQ(Count(Linked({vertex, Fragment(kTwoIn, "a, b")})[1], "Location"), 2);
  EXPECT_EQ(Count(Linked({vertex, Fragment(kTwoIn, "a, b")}, {.disabled_rules = {"link-equal"}})[1],
                  "Location"),
            3);
  EXPECT_EQ(
      Count(Linked({vertex,
                    Fragment("layout(location = 0) in vec2 a; layout(location = 1) flat in vec2 b;",
                             "a, b")})[1],
            "Location"),
      3);
  EXPECT_EQ(
      Count(Linked({vertex,
                    Fragment(kTwoIn, "interpolateAtCentroid(a), interpolateAtSample(b, 1)")})[1],
            "Location"),
      3);
}

TEST(Link, KeepsWhatTransformFeedbackCaptures) {
  const Words vertex =
      Vertex("layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec2 a;", "a = sin(p.xy);");
  EXPECT_EQ(Count(Linked({vertex, Fragment("", "1")})[0], "Sin"), 1);
}

TEST(Link, MatchesBlocksAndComponentsByLocation) {
  const std::vector linked =
      Linked({Vertex("layout(location = 0) out Block { vec4 a; vec2 b; } block;",
                     "block.a = vec4(sin(p.x), 2, cos(p.y), 1); block.b = tan(p.xy);"),
              Fragment("layout(location = 0, component = 1) in vec2 middle;", "middle, middle")});
  EXPECT_EQ(Count(linked[0], "Sin") + Count(linked[0], "Tan"), 0);
  EXPECT_EQ(Count(linked[0], "OpStore"), 2);
}

TEST(Link, RefusesStagesThatDoNotFit) {
  const Words vertex = Vertex(kTwoOut, "a = b = p.xy;");
  const auto error = [](const std::vector<Words>& stages, const Options& options = {}) {
    const LinkResult result = LinkAll(stages, options);
    return result.ok || !result.stages.empty() ? "" : result.diagnostics[0].message;
  };
  EXPECT_THAT(error({vertex, Fragment("layout(location = 3) in vec4 c;", "c")}),
              HasSubstr("at location 3"));
  EXPECT_THAT(error({vertex, Fragment("layout(location = 1) flat in ivec2 b;", "b, b")}),
              HasSubstr("location 1, component 0: the input is a 32-bit integer"));
  EXPECT_THAT(error({vertex, vertex}), HasSubstr("one vertex stage"));
  EXPECT_THAT(error({vertex, ComputeShader("")}), HasSubstr("no stage of a graphics pipeline"));
  EXPECT_THAT(error({vertex, Words{1, 2}}), HasSubstr("module 2"));
  EXPECT_THAT(error({vertex}, {.values = {{"none", "1"}}}), HasSubstr("unknown name"));
  EXPECT_EQ(error({vertex, Fragment("layout(location = 3) in vec4 unused;", "1")}), "");
}

TEST(Link, IsJudgedFromEndToEnd) {
  const Words fragment = Fragment(kTwoIn, "a, a");
  const Words vertex = Vertex(kTwoOut, "a = p.xy; b = p.zw;");
  const auto verdict = [&](const Words& other) {
    const verify::StagePair pairs[] = {{vertex, other}, {fragment, fragment}};
    return verify::ComparePipelines(pairs)[1].verdict;
  };
  EXPECT_EQ(verdict(Vertex(kTwoOut, "a = p.xy;")), verify::Verdict::kSame);
  EXPECT_EQ(verdict(Vertex(kTwoOut, "a = p.yx; b = p.zw;")), verify::Verdict::kDifferent);
  EXPECT_EQ(verdict(Vertex(kTwoOut, "a.x = p.x; b = p.zw;")), verify::Verdict::kDifferent);
}

TEST(Link, AndCompareFromC) {
  const std::vector stages = {Vertex(kTwoOut, "a = b = sin(p.xy);"), Fragment(kTwoIn, "b, b")};
  spvfold_module* const modules[] = {spvfold_prepare(stages[0].data(), stages[0].size()),
                                     spvfold_prepare(stages[1].data(), stages[1].size())};
  spvfold_result* results[2] = {};
  ASSERT_TRUE(spvfold_link(modules, 2, nullptr, results));
  for (int i : {0, 1}) {
    size_t count = 0;
    const uint32_t* const words = spvfold_result_words(results[i], &count);
    EXPECT_EQ(Words(words, words + count), Linked(stages)[i]);
    // By itself, the vertex shader has lost an output.
    spvfold_comparison* const comparison =
        spvfold_compare(stages[i].data(), stages[i].size(), words, count, nullptr);
    EXPECT_EQ(spvfold_comparison_verdict(comparison),
              i == 0 ? SPVFOLD_VERDICT_DIFFERENT : SPVFOLD_VERDICT_SAME);
    EXPECT_THAT(spvfold_comparison_text(comparison), HasSubstr(i == 0 ? "a[0]: " : "verified"));
    spvfold_comparison_destroy(comparison);
    spvfold_result_destroy(results[i]);
    spvfold_module_destroy(modules[i]);
  }
}

}  // namespace
}  // namespace spvfold::test
