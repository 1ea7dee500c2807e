// Where a preshader's results go, and which blocks it reads.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr PreshaderTarget kPush = PreshaderTarget::kPushConstants;
constexpr PreshaderTarget kBlock = PreshaderTarget::kUniformBlock;

Words Mesh(const std::string& body = "o = camera.P * camera.V * object.M * v;",
           bool debug = false) {
  return CompileGlsl(R"(#version 450
    layout(binding = 0) uniform Camera { mat4 P, V; float time; } camera;
    layout(push_constant) uniform Object { mat4 M; } object;
    layout(binding = 1) readonly buffer Lights { float gain; vec4 list[]; } lights;
    layout(binding = 2) buffer Written { float x; } written;
    layout(location = 0) in vec4 v;
    layout(location = 0) out vec4 o;
    void main() {)" + body +
                         "}",
                     Stage::kVertex, debug);
}

Result Placed(const Words& input, PreshaderOptions options) {
  options.enabled = true;
  Result result = Fold(input, {.report = ReportFormat::kText, .preshader = options});
  EXPECT_TRUE(result.ok) << result.diagnostics.at(0).message;
  EXPECT_EQ(Validate(result.words, "vulkan1.1"), "");
  EXPECT_EQ(Validate(result.preshader, "vulkan1.0"), "");
  const Comparison comparison = Compare(input, result.words, {.preshader = result.preshader});
  EXPECT_EQ(comparison.verdict, Verdict::kSame) << comparison.text;
  return result;
}

std::string Refusal(const Words& input, PreshaderOptions options) {
  options.enabled = true;
  return Fold(input, {.preshader = options}).diagnostics.at(0).message;
}

TEST(Placement, AfterThePushConstants) {
  for (const bool debug : {false, true}) {
    const Result result =
        Placed(Mesh("o = camera.P * camera.V * object.M * v;", debug), {.into = kPush});
    const Preshader preshader(result.preshader);
    EXPECT_TRUE(preshader.in_push_constants());
    EXPECT_EQ(preshader.offset(), 64);
    EXPECT_EQ(preshader.size(), 64);
    EXPECT_THAT(result.preshader_header, HasSubstr("#define preshader_OFFSET 64u"));
    EXPECT_THAT(result.preshader_header, HasSubstr("#define preshader_IN_PUSH_CONSTANTS 1"));
    EXPECT_THAT(Disassemble(result.words), Not(HasSubstr("Binding 240")));
  }
}

TEST(Placement, PushConstantsHave128BytesUnlessMoreAreAllowed) {
  const Words input = Mesh("o = camera.P * camera.V * v + v.wzyx * tan(camera.time);");
  const Result tight = Placed(input, {.into = kPush});
  EXPECT_LE(Preshader(tight.preshader).size(), 64);
  EXPECT_THAT(tight.report, HasSubstr("--preshader-size=144"));
  EXPECT_EQ(Preshader(Placed(input, {.into = kPush, .max_push_size = 192}).preshader).size(), 80);
  EXPECT_EQ(Preshader(Placed(input, {.into = kPush, .offset = 128}).preshader).size(), 0);
}

TEST(Placement, AfterTheMembersOfAUniformBlock) {
  const Result result = Placed(Mesh(), {.binding = DescriptorBinding{0, 0}, .into = kBlock});
  const Preshader preshader(result.preshader);
  EXPECT_FALSE(preshader.in_push_constants());
  EXPECT_EQ(preshader.binding().binding, 0);
  EXPECT_EQ(preshader.offset(), 144);
  EXPECT_THAT(result.report, Not(HasSubstr("preshader0")));
}

TEST(Placement, ABlockThatIsLoadedWholeKeepsItsValue) {
  const Words input = Assemble(R"(OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %out %in
    OpDecorate %out Location 0
    OpDecorate %in Location 0
    OpDecorate %Push Block
    OpMemberDecorate %Push 0 Offset 0
    OpMemberDecorate %Push 1 Offset 4
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %bool = OpTypeBool
    %float = OpTypeFloat 32
    %Push = OpTypeStruct %float %float
    %push_pointer = OpTypePointer PushConstant %Push
    %out_pointer = OpTypePointer Output %float
    %in_pointer = OpTypePointer Input %float
    %push = OpVariable %push_pointer PushConstant
    %out = OpVariable %out_pointer Output
    %in = OpVariable %in_pointer Input
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %whole = OpLoad %Push %push
    %a = OpCompositeExtract %float %whole 0
    %b = OpCompositeExtract %float %whole 1
    %x = OpLoad %float %in
    %sine = OpExtInst %float %glsl Tan %a
    %most = OpExtInst %float %glsl FClamp %x %sine %b
    %above = OpFOrdLessThan %bool %b %x
    %zeros = OpCompositeConstruct %Push %x %x
    OpSelectionMerge %end None
    OpBranchConditional %above %then %end
    %then = OpLabel
    OpBranch %end
    %end = OpLabel
    %either = OpPhi %Push %whole %then %zeros %entry
    %c = OpCompositeExtract %float %either 0
    %sum = OpFAdd %float %most %c
    OpStore %out %sum
    OpReturn
    OpFunctionEnd)");
  EXPECT_EQ(Preshader(Placed(input, {.into = kPush}).preshader).size(), 4);
}

TEST(Placement, LinkedStagesAgreeWhereTheyDeclareDifferentParts) {
  const Words vertex = CompileGlsl(R"(#version 450
    layout(push_constant) uniform A { float a; };
    layout(location = 0) in vec4 v;
    void main() { gl_Position = v * exp(a); })",
                                   Stage::kVertex);
  const Words fragment = CompileGlsl(R"(#version 450
    layout(push_constant) uniform B { layout(offset = 32) vec2 b; };
    layout(location = 0) out vec4 o;
    void main() { o = gl_FragCoord * sin(b.y); })",
                                     Stage::kFragment);
  const PreparedModule stages[] = {PreparedModule(vertex), PreparedModule(fragment)};
  const LinkResult linked = Link(stages, {.preshader = {.enabled = true, .into = kPush}});
  ASSERT_TRUE(linked.ok);
  EXPECT_EQ(Preshader(linked.stages[0].preshader).offset(), 48);
  for (const auto& [input, result] :
       {std::pair(vertex, linked.stages[0]), std::pair(fragment, linked.stages[1])}) {
    EXPECT_EQ(Validate(result.words, "vulkan1.1"), "");
    EXPECT_EQ(Count(result.words, "Exp") + Count(result.words, "Sin"), 0);
    EXPECT_EQ(Compare(input, result.words, {.preshader = result.preshader}).verdict,
              Verdict::kSame);
  }
}

TEST(Placement, RefusesWhatIsNoUniformBlock) {
  EXPECT_THAT(Refusal(Mesh(), {.binding = DescriptorBinding{0, 1}, .into = kBlock}),
              HasSubstr("not one uniform block"));
  EXPECT_THAT(Refusal(Mesh(), {.binding = DescriptorBinding{3, 3}, .into = kBlock}),
              HasSubstr("no uniform block at that binding"));
}

TEST(Sources, OnlyTheNamedBlocksAreRead) {
  for (const char* name : {"Camera", "camera", "0.0"}) {
    const Result result = Placed(Mesh(), {.from = {name}});
    const Preshader preshader(result.preshader);
    ASSERT_EQ(preshader.sources().size(), 1);
    EXPECT_FALSE(preshader.sources()[0].push_constants);
    EXPECT_EQ(preshader.size(), 64);
    EXPECT_EQ(Count(result.words, "OpMatrixTimesMatrix"), 0);
    EXPECT_THAT(result.report, HasSubstr("--preshader-from=object"));
  }
  EXPECT_THAT(Refusal(Mesh(), {.from = {"Camrea"}}), HasSubstr("did you mean `Camera`"));
}

TEST(Sources, AStorageBufferIsReadOnlyIfNamedAndReadOnly) {
  const Words input = Mesh("o = v * sin(lights.gain) + normalize(lights.list[1]) + written.x;");
  const Result unnamed = Placed(input, {});
  EXPECT_EQ(Preshader(unnamed.preshader).size(), 0);
  EXPECT_THAT(unnamed.report, HasSubstr("--preshader-from=lights"));
  const Result named = Placed(input, {.from = {"Lights"}});
  EXPECT_EQ(Count(named.words, "Sin") + Count(named.words, "Normalize"), 0);
  EXPECT_EQ(Preshader(named.preshader).sources()[0].size, 48);
  EXPECT_THAT(Refusal(input, {.from = {"Written"}}), HasSubstr("not declared read-only"));
}

TEST(Sources, TheReportSaysWhatNoFlagWouldMove) {
  EXPECT_THAT(Placed(Mesh("precise vec4 x = v * tan(camera.time); o = x;"), {}).report,
              HasSubstr("is precise, invariant or exact"));
}

TEST(SavedPreshader, RoundsEachFunctionCorrectly) {
  const Words input = CompileGlsl(R"(#version 450
    layout(push_constant) uniform P { float x, y; };
    layout(binding = 0) buffer B { float o[8]; };
    void main() {
      o[0] = sin(x); o[1] = cos(x); o[2] = pow(y, x); o[3] = exp(x);
      o[4] = exp2(x); o[5] = log(y); o[6] = log2(y); o[7] = inversesqrt(y);
    })");
  const Preshader preshader(Fold(input, {.preshader = {true}}).preshader);
  ASSERT_EQ(preshader.size(), 32);
  std::mt19937 random(3);
  for (int i = 0; i < 2000; ++i) {
    const float given[] = {static_cast<float>(random() % 100'000) / 5000 - 10,
                           static_cast<float>(1 + random() % 100'000) / 5000};
    const double x = given[0], y = given[1];
    std::vector<float> wanted, got(8);
    for (const double exact : {std::sin(x), std::cos(x), std::pow(y, x), std::exp(x), std::exp2(x),
                               std::log(y), std::log2(y), 1 / std::sqrt(y)})
      wanted.push_back(static_cast<float>(exact));
    const std::span<const std::byte> sources[] = {std::as_bytes(std::span(given))};
    ASSERT_TRUE(preshader.Run(sources, std::as_writable_bytes(std::span(got))));
    ASSERT_THAT(got, testing::UnorderedElementsAreArray(wanted));
  }
}

}  // namespace
}  // namespace spvfold::test
