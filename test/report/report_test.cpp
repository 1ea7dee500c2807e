#include <gmock/gmock.h>
#include "bake/shaders.h"
#include "driver/measure.h"
#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string ReportOn(const Words& module, Options options = {}) {
  const Words unreported = Fold(module, options).words;
  if (options.report == ReportFormat::kNone) options.report = ReportFormat::kText;
  const Result result = Fold(module, options);
  EXPECT_EQ(result.words, unreported);
  return result.report;
}

std::string ReportOn(std::string_view body, const Options& options = {}) {
  return ReportOn(Compute(R"(
    layout(constant_id = 0) const float GAMMA = 2.2;
    layout(push_constant) uniform Push { float exposure; int taps; } pc;
    layout(binding = 1) uniform Scene { vec4 tints[2]; } scene;)",
                          body),
                  options);
}

TEST(Report, IsEmptyUnlessAskedFor) { EXPECT_EQ(Fold(Compute("", "d[i] = 1.0;")).report, ""); }

TEST(Report, CountsScalarOperations) {
  const Words module = Compute("layout(binding = 1) uniform U { mat3x2 m; vec3 v; };",
                               "d[0] = -length(m * v) + clamp(v, v.yzx, v.zxy).x;");
  EXPECT_EQ(driver::MeasureModule(module).scalar_operations, 2 * 5 + (3 + 1) + 3 + 1);
  EXPECT_EQ(driver::MeasureModule(module).bytes, 4 * module.size());
}

TEST(Report, NamesWhatToBake) {
  EXPECT_THAT(ReportOn("d[i] *= exp2(pc.exposure);"),
              HasSubstr("depends on push constant `exposure` (Exp2; bake pc.exposure)"));
  EXPECT_THAT(ReportOn("d[i] *= scene.tints[1].x / GAMMA;"),
              AllOf(HasSubstr("specialization constant `GAMMA`"), HasSubstr("uniform `tints[1]`")));
  EXPECT_THAT(ReportOn("for (int k = 0; k < pc.taps; ++k) d[i] = sin(d[i]);"),
              HasSubstr("depends on push constant `taps` (OpLoopMerge; bake pc.taps)"));
}

TEST(Report, IsSilentWhereBakingWouldNotHelpOrIsDone) {
  EXPECT_THAT(ReportOn("d[i] = exp2(d[i] + scene.tints[i].x * 3.0);"), Not(HasSubstr("Nearly")));
  EXPECT_THAT(ReportOn("d[i] *= exp2(pc.exposure);", WithValues(R"("pc.exposure": 1)")),
              AllOf(Not(HasSubstr("Nearly")), HasSubstr("1  glsl-exp2")));
  EXPECT_THAT(ReportOn("float x = -1.0; float unused = sqrt(x);"), Not(HasSubstr("Nearly")));
  EXPECT_THAT(ReportOn("precise float y = d[i] * d[0] + d[1]; d[i] = y;"),
              Not(HasSubstr("Nearly")));
}

TEST(Report, PutsFirstWhatSavesMost) {
  const std::string report =
      ReportOn("d[0] *= GAMMA * 3.0; if (pc.taps > 1) d[1] = sin(d[1]) * cos(d[2]) + tan(d[3]);");
  EXPECT_THAT(report, testing::ContainsRegex("would save:\n +[0-9]+  pc.taps\n +1  GAMMA\n"));
  EXPECT_LT(report.find("bake pc.taps"), report.find("bake GAMMA"));
}

TEST(Report, SaysWhatAPreshaderWouldSaveOrHasTaken) {
  const char* const body = "d[i] *= exp2(pc.exposure) + sin(pc.exposure);";
  EXPECT_THAT(ReportOn(body), HasSubstr("A preshader of 4 bytes would save "));
  EXPECT_THAT(ReportOn(body, {.preshader = {true}}),
              HasSubstr("Moved to the preshader, 4 bytes at 0.245:\n  OpFAdd, 4 bytes"));
}

TEST(Report, SaysWhyNot) {
  EXPECT_THAT(ReportOn("float x = -1.0; d[i] = sqrt(x);"), HasSubstr("undefined result (Sqrt"));
  EXPECT_THAT(ReportOn("uint h = 1; for (int k = 0; k < 100000000; ++k) h = h * 3 + 1; d[i] = h;"),
              HasSubstr("loop budget exceeded"));
  EXPECT_THAT(ReportOn("precise float y = d[i] * 3.0 * 5.0; d[i] = y;"),
              HasSubstr("marked precise"));
  EXPECT_THAT(ReportOn("d[i] = d[i] * 3.0 * 5.0;", {.float_mode = FloatMode::kExact}),
              HasSubstr("the float mode is exact"));
  EXPECT_THAT(ReportOn("d[i] = floor(d[i] * 3.0 * 5.0);"), HasSubstr("so every bit stays"));
  EXPECT_THAT(ReportOn("d[i] = (d[i] - 0.7) * 3.0 * 5.0;"), HasSubstr("kept whole"));
}

// The square root of -1 follows `line`.
Words WithLine(const std::string& line) {
  return Assemble(R"(
    OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %glsl = OpExtInstImport "GLSL.std.450"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %out
    OpExecutionMode %main OriginUpperLeft
    %file = OpString "a \"b\"\\c.frag"
    OpDecorate %out Location 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %twelve = OpConstant %uint 12
    %negative = OpConstant %float -1
    %pointer = OpTypePointer Output %float
    %out = OpVariable %pointer Output
    %source = OpExtInst %void %debug DebugSource %file
    %main = OpFunction %void None %fn
    %entry = OpLabel
    )" + line + R"(
    %root = OpExtInst %float %glsl Sqrt %negative
    OpStore %out %root
    OpReturn
    OpFunctionEnd)");
}

TEST(Report, GivesFileAndLine) {
  for (const char* line :
       {"OpLine %file 12 0",
        "%at = OpExtInst %void %debug DebugLine %source %twelve %twelve %twelve %twelve"}) {
    EXPECT_THAT(ReportOn(WithLine(line)), HasSubstr(R"(a "b"\c.frag:12: undefined result)"));
  }
}

TEST(Report, CountsALoopAlikeWhereOnlyFoldingShowsItsLength) {
  EXPECT_THAT(ReportOn("for (float x = 0.0; x < 3.0; x += 1.0) d[0] = sqrt(d[0]);"),
              testing::ContainsRegex("machine estimate +9 +3\n"));
  EXPECT_THAT(ReportOn("for (int k = 0; k < pc.taps; ++k) d[k] = sqrt(d[k]);",
                       WithValues(R"("pc.taps": 100)")),
              testing::ContainsRegex("machine estimate +300 +300\n"));
}

TEST(Report, AdvisesOnAShortLoopOnlyWhatWorks) {
  const std::string body =
      "(int k = 0; k < 4; ++k) { d[k] = sin(d[k] * d[i]) + cos(d[k + 9]) * d[2 * i + k]; ";
  EXPECT_THAT(
      ReportOn("for " + body + "}"),
      AllOf(HasSubstr("a loop of 4 turns"), HasSubstr("[[unroll]]"), Not(HasSubstr("budget"))));
  EXPECT_THAT(ReportOn("for " + body + "if (d[k] > 1.0) break; }"), Not(HasSubstr("[[unroll]]")));
}

TEST(Report, NeverAdvisesBakingAPointerOrWhatItPointsTo) {
  const Words module = CompileGlsl(R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Data { float x; };
    layout(push_constant) uniform P { Data data; float k; } p;
    void main() { p.data.x = sin(p.data.x) + exp(p.k); })");
  EXPECT_THAT(ReportOn(module, {.report = ReportFormat::kText}),
              AllOf(HasSubstr("bake p.k)"), Not(HasSubstr("p.data"))));
}

TEST(Report, EstimatesCallsAndKnownLoopsAsTheyRun) {
  const Words module = ComputeShader(
      "vec4 s = v[0]; for (int i = 0; i < 100; ++i) s = step(step(s, f[i]), f[i + 2]); v[0] = s;",
      "vec4 step(vec4 s, float x) { return s * x + s.yzwx; }");
  // Two calls of four fused instructions, two sums and a comparison, a hundred times.
  const std::string report = ReportOn(module, {.report = ReportFormat::kText});
  EXPECT_THAT(report, testing::ContainsRegex("machine estimate +1100 +1100\n"));
}

// Stored reports must go on opening, so a key may be added here but never changed.
TEST(Report, JsonOfSchemaOne) {
  const Words module = WithLine("OpLine %file 12 0");
  const Options options{.report = ReportFormat::kJson, .report_name = "x\n\xff.spv"};
  const std::string report = ReportOn(module, options);
  const auto figures = [](const Words& words) {
    return R"({"instructions":6,"scalar_operations":1,"bytes":)" +
           std::to_string(4 * words.size()) + R"(,"machine_estimate":1})";
  };
  EXPECT_EQ(report,
            R"({"schema_version":1,"module":"x\n)"
            "\xef\xbf\xbd"
            R"(.spv","before":)" +
                figures(module) + R"(,"after":)" + figures(Fold(module).words) +
                R"(,"rules":[],"remarks":[{"file":"a \"b\"\\c.frag","line":12,)"
                R"("reason":"undefined","message":"undefined result","names":[],)"
                R"("rules":["glsl-sqrt"],"instructions":["Sqrt"],"count":1,)"
                R"("variable":null,"inlined_at":[]}],"bake":[],"preshader":{"made":false,)"
                R"("set":0,"binding":244,"size":4,"machine_estimate":0,"values":[)"
                R"({"file":"a \"b\"\\c.frag","line":12,"variable":null,"instruction":"Sqrt",)"
                R"("bytes":4,"saves":4}],"in_push_constants":false,"offset":0,"stayed":[]}})"
                "\n");
}

}  // namespace
}  // namespace spvfold::test
