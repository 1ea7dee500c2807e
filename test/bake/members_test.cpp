// Baked modules run on a Vulkan device, with a wrong number in memory wherever a value was baked.

#include "bake/shaders.h"
#include "driver/input.h"
#include "driver/measure.h"
#include "support/vulkan.h"

namespace spvfold::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

// Four invocations fill `count` floats. Word k of the uniform buffer holds 100 + k.
std::vector<float> Outputs(const Words& module, size_t count = 4) {
  std::vector<float> memory(64);
  for (size_t k = 0; k < memory.size(); ++k) memory[k] = static_cast<float>(100 + k);
  const Job job{.buffers = {{0, Words(count)}, {1, FloatWords(memory), true}}, .size = {4, 1, 1}};
  return Floats(RunCompute(module, job).buffers[0]);
}

Words WithUniform(const std::string& members, std::string_view body, const std::string& lead = "") {
  return Compute(lead + "\nlayout(binding = 1) uniform U { " + members + " } u;", body);
}

constexpr char kMotion[] = R"(
  vec3 p = vec3(d[3 * i], d[3 * i + 1], d[3 * i + 2]);
  vec4 unit = normalize(ROTATION);
  for (int k = 0; k < STEPS; ++k) {
    p += 2.0 * cross(unit.xyz, cross(unit.xyz, p) + unit.w * p);
    p = PLACE * vec4(p, 1.0) * exp2(-GAIN * float(k));
  }
  if (MIRROR) p.x = -p.x;
  d[3 * i] = p.x; d[3 * i + 1] = p.y; d[3 * i + 2] = p.z;)";

TEST(Baking, MatchesRunTimeValuesAndCostsNoMoreThanLiterals) {
  const Words general = Compute(R"(
    layout(constant_id = 3) const int STEPS = 1;
    layout(constant_id = 4) const bool MIRROR = false;
    layout(push_constant) uniform Push { vec4 rotation; float gain; } pc;
    layout(binding = 1) uniform Scene { layout(row_major) mat4x3 place; } scene;
    #define ROTATION pc.rotation
    #define GAIN pc.gain
    #define PLACE scene.place)",
                                kMotion);
  const Words literal = Compute(R"(
    #define STEPS 3
    #define MIRROR true
    #define ROTATION vec4(0.5, -1, 0.25, 2)
    #define GAIN 0.75
    #define PLACE mat4x3(1, 0.5, 0, 0, 2, 0, -1, 0, 0.25, 3, 4, 5))",
                                kMotion);
  const Words baked = Bake(general, R"(
    "STEPS": 3, "4": true, "pc.rotation": [0.5, -1, 0.25, 2], "Push.gain": 0.75,
    "scene.place": [[1, 0.5, 0], [0, 2, 0], [-1, 0, 0.25], [3, 4, 5]])");

  const Words points = FloatWords({1, 2, 3, -0.5, 0, 4, 0.125, -2, 1});
  const Job supplied{
      .buffers = {{0, points}, {1, FloatWords({1, 0, -1, 3, 0.5, 2, 0, 4, 0, 0, 0.25, 5}), true}},
      .push_constants = FloatWords({0.5, -1, 0.25, 2, 0.75}),
      .specialization = {{3, 3}, {4, 1}},
      .size = {3, 1, 1}};
  const Job nothing{.buffers = {{0, points}}, .size = {3, 1, 1}};
  EXPECT_THAT(Floats(RunCompute(baked, nothing).buffers[0]),
              Pointwise(FloatNear(1e-4F), Floats(RunCompute(general, supplied).buffers[0])));

  const report::Measure ours = driver::MeasureModule(baked);
  const report::Measure written = driver::MeasureModule(Bake(literal, ""));
  EXPECT_LE(ours.scalar_operations, written.scalar_operations);
  EXPECT_LE(ours.instructions, written.instructions);
}

TEST(Baking, LeavesWhatIsNotNamed) {
  const Words module = WithUniform("vec4 v; float a;", "vec4 v = u.v; d[i] = v[i] + u.a;");
  EXPECT_THAT(Outputs(Bake(module, R"("u.v.y": 1, "u.v[3]": 3)")), ElementsAre(204, 105, 206, 107));
}

TEST(Baking, KeepsLayoutsAndBindings) {
  const Words module = WithUniform("float a; layout(row_major) mat2 m;", "d[i] = u.a * u.m[0][1];");
  const std::string text = Disassemble(Bake(module, R"("u": {"a": 2, "m": [[1, 2], [3, 4]]})"));
  for (const char* kept : {"%u Binding 1", "%U 1 RowMajor", "%U 1 Offset 16", "%float_4"}) {
    EXPECT_THAT(text, HasSubstr(kept));
  }
}

TEST(Baking, RunTimeIndexIntoArray) {
  const Words module = WithUniform("float w[4];", "d[i] = u.w[i];");
  const Words whole = Bake(module, R"("u.w": [5, 6, 7, 8])");
  EXPECT_THAT(Outputs(whole), ElementsAre(5, 6, 7, 8));
  EXPECT_THAT(Disassemble(whole), Not(HasSubstr("%u %int_0")));
  EXPECT_THAT(Outputs(Bake(module, R"("u.w[1]": 6)")), ElementsAre(100, 6, 108, 112));
  EXPECT_THAT(Outputs(Bake(module, R"("u.w[0]": 5, "u.w[3]": 8)")), ElementsAre(5, 104, 108, 8));
}

TEST(Baking, RunTimeIndicesIntoMatrixAndVector) {
  const Words module =
      WithUniform("layout(row_major) mat2x3 m; vec4 v;", "d[i] = u.m[i / 2][i % 2 + 1] + u.v[i];");
  EXPECT_THAT(Outputs(Bake(module, R"("u.m": [[1, 2, 3], [4, 5, 6]], "u.v": [10, 20, 30, 40])")),
              ElementsAre(12, 23, 35, 46));
  EXPECT_THAT(Outputs(Bake(module, R"("u.m[1][1]": 5, "u.v.x": 10)")),
              ElementsAre(104 + 10, 108 + 113, 5 + 114, 109 + 115));
}

TEST(Baking, WholeLoadsOfPartlyBakedComposites) {
  const Words module = WithUniform("S s[2];", "S s = u.s[i / 2]; d[i] = s.m[i % 2].y + s.a;",
                                   "struct S { mat2 m; float a; };");
  EXPECT_THAT(Outputs(Bake(module, R"("u.s[0].m[1]": [1, 2], "u.s[1]": {"a": 3})")),
              ElementsAre(101 + 108, 2 + 108, 113 + 3, 117 + 3));
  EXPECT_THAT(Outputs(Bake(module, R"("u.s": [{"m": [[1, 2], [3, 4]], "a": 10},
                                              {"m": [[5, 6], [7, 8]], "a": 20}])")),
              ElementsAre(12, 14, 26, 28));
}

TEST(Baking, TablesGoWhenTheLoopIsRun) {
  const Words module = WithUniform(
      "float w[4]; int n;", "float s = 0; for (int k = 0; k < u.n; ++k) s += u.w[k]; d[i] = s;");
  const Words baked = Bake(module, R"("u.n": 2, "u.w[0]": 5, "u.w[1]": 6)");
  EXPECT_THAT(Outputs(baked), ElementsAre(11, 11, 11, 11));
  EXPECT_EQ(driver::MeasureModule(baked).scalar_operations, 0);
  EXPECT_THAT(Disassemble(baked), Not(HasSubstr("_ptr_Function")));
}

TEST(Baking, ArrayLengthFollowsBakedConstant) {
  const Words module =
      WithUniform("float w[N];", "d[i] = u.w[i % N];", "layout(constant_id = 0) const uint N = 2;");
  EXPECT_THAT(Outputs(Bake(module, R"("u.w": [1, 2, 3], "N": 3)")), ElementsAre(1, 2, 3, 1));
  EXPECT_THAT(Outputs(Bake(module, R"("u.w[0]": 1)")), ElementsAre(1, 104, 1, 104));
  EXPECT_THAT(Refusal(Fold(module, WithValues(R"("u.w": [1, 2])"))),
              HasSubstr("the length of `u.w` is not known"));
}

TEST(Baking, StrippedModuleByNumbers) {
  const Words module = SpirvOpt(
      WithUniform("float a; S s[2];", "d[i] = u.a + u.s[1].y;", "struct S { float x, y; };"),
      {"--strip-debug"});
  EXPECT_THAT(Outputs(Bake(module, R"("0.1.0": 1, "0.1.1[1].1": 2)")), ElementsAre(3, 3, 3, 3));
  EXPECT_THAT(Outputs(Bake(module, R"("0.1": {"0": 1})")), ElementsAre(110, 110, 110, 110));
}

TEST(Baking, ArrayOfBlocksAndNamelessBlock) {
  const Words module = Compute(R"(
    layout(binding = 1) uniform A { float x; } a[2];
    layout(binding = 2) uniform B { bool on; float y; };)",
                               "d[i] = on ? a[0].x + a[1].x * y : 0.0;");
  const Words baked = Bake(module, R"("a[0].x": 1, "A[1].x": 2, "on": true, "B.y": 3)");
  EXPECT_THAT(Outputs(baked), ElementsAre(7, 7, 7, 7));
}

TEST(Baking, StorageOnlyTypes) {
  const Words module =
      WithUniform("float16_t h; int16_t s; uint16_t n; f16vec2 v;",
                  "d[i] = float(u.h) + float(int(u.s)) + float(uint(u.n)) + vec2(u.v)[i % 2];",
                  "#extension GL_EXT_shader_16bit_storage : require");
  const Words baked = Bake(module, R"("u": {"h": 0.5, "s": -3, "n": 40000, "v": [0, 0]})");
  EXPECT_THAT(Disassemble(baked), testing::AllOf(HasSubstr("39997"), Not(HasSubstr("Convert"))));
  EXPECT_THAT(Disassemble(Bake(module, R"("u.v.y": 1.5)")), HasSubstr("%float_1_5"));
}

// `main` is given the pointers %from, to the uniform vec4, and %to, to one in the storage buffer.
Words WithPointers(const std::string& body, const std::string& control = "None") {
  return Assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpName %u "u"
    OpDecorate %Block Block
    OpMemberDecorate %Block 0 Offset 0
    OpDecorate %u DescriptorSet 0
    OpDecorate %u Binding 1
    OpDecorate %d DescriptorSet 0
    OpDecorate %d Binding 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %int = OpTypeInt 32 1
    %zero = OpConstant %int 0
    %vec4 = OpTypeVector %float 4
    %Block = OpTypeStruct %vec4
    %u_block = OpTypePointer Uniform %Block
    %d_block = OpTypePointer StorageBuffer %Block
    %u_vec4 = OpTypePointer Uniform %vec4
    %d_vec4 = OpTypePointer StorageBuffer %vec4
    %get_fn = OpTypeFunction %vec4 %u_vec4
    %u = OpVariable %u_block Uniform
    %d = OpVariable %d_block StorageBuffer
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %from = OpAccessChain %u_vec4 %u %zero
    %to = OpAccessChain %d_vec4 %d %zero
    )" + body + R"(
    OpReturn
    OpFunctionEnd)" +
                  (body.find("%get") == std::string::npos ? "" : R"(
    %get = OpFunction %vec4 )" + control + R"( %get_fn
    %pointer = OpFunctionParameter %u_vec4
    %start = OpLabel
    %loaded = OpLoad %vec4 %pointer
    OpReturnValue %loaded
    OpFunctionEnd)"));
}

TEST(Baking, CopyMemory) {
  for (const char* copy : {"OpCopyMemory %to %from", "OpCopyMemory %d %u Aligned 16",
                           "%alias = OpCopyObject %u_vec4 %from\nOpCopyMemory %to %alias"}) {
    EXPECT_THAT(Outputs(Bake(WithPointers(copy), R"("u.0.z": 7)")), ElementsAre(100, 101, 7, 103));
  }
}

// As in HLSL that is yet to be legalized.
TEST(Baking, PointerPassedToFunction) {
  constexpr char kCall[] = "%value = OpFunctionCall %vec4 %get %from\nOpStore %to %value";
  const Options options = WithValues(R"("u.0.z": 7)");
  EXPECT_THAT(Outputs(Bake(WithPointers(kCall), options)), ElementsAre(100, 101, 7, 103));
  EXPECT_THAT(Outputs(driver::Input(WithPointers(kCall)).Bake(options).words),
              ElementsAre(100, 101, 7, 103));
  EXPECT_THAT(Refusal(Fold(WithPointers(kCall, "DontInline"), options)),
              HasSubstr("`u`: a pointer to it is passed to a function that is not inlined"));
}

TEST(Baking, WithoutFoldingOrWithRulesOff) {
  const Words module = WithUniform("float w[4];",
                                   "d[i] = i < 9 ? get(i) : 0.0;\n}\n"
                                   "float get(uint k) { return u.w[k];",
                                   "float get(uint k);");
  Options options = WithValues(R"("u.w[2]": 7)");
  const Words only_baked = driver::Input(module).Bake(options).words;
  ASSERT_EQ(Validate(only_baked), "");
  EXPECT_THAT(Disassemble(only_baked), HasSubstr("OpFunctionCall"));
  EXPECT_THAT(Outputs(only_baked), ElementsAre(100, 104, 7, 112));
  for (const RuleInfo& rule : ListRules()) options.disabled_rules.push_back(rule.name);
  EXPECT_THAT(Outputs(Bake(module, options)), ElementsAre(100, 104, 7, 112));
}

}  // namespace
}  // namespace spvfold::test
