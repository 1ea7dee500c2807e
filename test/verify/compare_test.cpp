// Verdicts and reports.
#include <algorithm>
#include <bit>
#include <cmath>

#include "verify/module.h"
#include "verify/shaders.h"

namespace spvfold::verify {
namespace {

using testing::HasSubstr;

Report CompareBodies(const std::string& first, const std::string& second,
                     const Options& options = {}) {
  return Compare(Fragment(first), Fragment(second), options);
}

float ValueOf(const Counterexample& example, const std::string& name) {
  const auto it = std::ranges::find(example.inputs, name, &NamedValue::name);
  return it == example.inputs.end() ? NAN : std::stof(it->value);
}

TEST(Compare, AcceptsReassociationUnlessExact) {
  const char* const first = "color = (v * 0.1) * 3.0;";
  const char* const second = "color = v * 0.3;";
  const Report report = CompareBodies(first, second);
  ASSERT_THAT(report, IsSame());
  EXPECT_EQ(report.invocations, 1024);
  ASSERT_EQ(report.outputs.size(), 1);
  EXPECT_EQ(report.outputs[0].name, "color");
  EXPECT_EQ(report.outputs[0].compared, 4096);
  EXPECT_THAT(report.outputs[0].max_ulp, testing::AnyOf(1, 2));
  EXPECT_THAT(report.outputs[0].max_relative, testing::DoubleNear(1.5e-7, 1e-7));
  EXPECT_THAT(CompareBodies(first, second, Options::Exact()), IsDifferent());
}

TEST(Compare, ExactSeesTheSignOfZero) {
  const char* const first = "color = v * 0.0;";
  EXPECT_THAT(CompareBodies(first, "color = vec4(0);"), IsSame());
  EXPECT_THAT(CompareBodies(first, "color = vec4(0);", Options::Exact()), IsDifferent());
}

TEST(Compare, ShowsAnInputThatCausesTheDifference) {
  const Report report = CompareBodies("color = vec4(v.y + u.gain);", "color = vec4(v.y - u.gain);");
  ASSERT_THAT(report, IsDifferent());
  const Counterexample example = report.counterexample.value_or(Counterexample());
  EXPECT_EQ(example.output, "color[0]");
  EXPECT_EQ(std::stof(example.first), ValueOf(example, "v[1]") + ValueOf(example, "u.gain"));
  EXPECT_EQ(std::stof(example.second), ValueOf(example, "v[1]") - ValueOf(example, "u.gain"));
  EXPECT_THAT(Describe(report), HasSubstr("u.gain = "));
}

TEST(Compare, ObeysToleranceSeedCountAndRanges) {
  const char* const first = "color = v;";
  const char* const second = "color = v * 1.001;";
  EXPECT_THAT(CompareBodies(first, second), IsDifferent());
  EXPECT_THAT(CompareBodies(first, second, {.relative_tolerance = 0.002}), IsSame());
  EXPECT_EQ(CompareBodies(first, first, {.invocations = 100}).invocations, 100);
  EXPECT_EQ(Describe(CompareBodies(first, second)), Describe(CompareBodies(first, second)));
  EXPECT_NE(Describe(CompareBodies(first, second)),
            Describe(CompareBodies(first, second, {.seed = 2})));

  EXPECT_THAT(CompareBodies(first, "color = abs(v);"), IsDifferent());
  EXPECT_THAT(CompareBodies(first, "color = abs(v);", {.float_range = {{0, 9}}}), IsSame());
  const char* const counted = "color = vec4(u.count);";
  const char* const capped = "color = vec4(min(u.count, 5));";
  EXPECT_THAT(CompareBodies(counted, capped), IsDifferent());
  EXPECT_THAT(CompareBodies(counted, capped, {.int_range = {{-5, 5}}}), IsSame());
}

TEST(Compare, ExcusesAThresholdThatRoundingFlips) {
  const Report report =
      CompareBodies("color = floor(v * 0.1 * 30000.0);", "color = floor(v * 3000.0);",
                    {.invocations = 8192, .float_range = {{1, 2}}});
  EXPECT_THAT(report, IsSame());
  EXPECT_GT(report.sensitive_trials, 0);
  EXPECT_EQ(report.outputs[0].max_absolute, 1);
  EXPECT_THAT(CompareBodies("color = step(0.5, v);", "color = step(0.50001, v);"), IsSame());
  EXPECT_THAT(CompareBodies("color = step(0.5, v);", "color = step(0.52, v);"), IsDifferent());
}

TEST(Compare, ExcusesNoiseFunctionsButNotWhatStandsBesideThem) {
  const std::string noise =
      "color = vec4(fract(sin(v.x * 12.9898 * 7.0) * 43758.5453), 0, 0, v.y + 1.0);";
  const std::string merged = "color = vec4(fract(sin(v.x * 90.9286) * 43758.5453), 0, 0, v.y ";
  EXPECT_THAT(CompareBodies(noise, merged + "+ 1.0);"), IsSame());
  EXPECT_THAT(CompareBodies(noise, merged + "- 1.0);"), IsDifferent());
}

TEST(Compare, ExcusesWhatSeveralCancellationsLeaveTogether) {
  const auto residues = [](const std::string& nine) {
    return "\n#define LEFT(x) abs(x * 3.0 * 3.0 - x * " + nine +
           ")\n"
           "float left = LEFT(v.x) + LEFT(v.y) + LEFT(v.z) + LEFT(v.w);"
           "color = vec4(left + LEFT(v.x * v.y) + LEFT(v.z * v.w) > 0);";
  };
  const Options options{.float_range = {{1, 2}}};
  const Report report = CompareBodies(residues("9.0"), "color = 0 * v;", options);
  EXPECT_THAT(report, IsSame());
  EXPECT_GT(report.sensitive_trials, 0);
  EXPECT_THAT(CompareBodies(residues("9.001"), "color = 0 * v;", options), IsDifferent());
}

TEST(Compare, FindsAFaultOnFewInputs) {
  const Report report = CompareBodies("color = v;", "color = v.x > 0.7 && v.x < 0.71 ? -v : v;");
  EXPECT_THAT(report, IsDifferent());
  EXPECT_LT(report.faulty_trials, 16);
}

TEST(Compare, LetsTheSecondModuleChooseUndefinedResults) {
  const char* const undefined = "color = vec4(pow(v.x, 2.0));";
  const char* const defined = "color = vec4(v.x * v.x);";
  const Report report = CompareBodies(undefined, defined);
  EXPECT_THAT(report, IsSame());
  EXPECT_GT(report.outputs[0].undefined, 0);
  EXPECT_THAT(CompareBodies(defined, undefined), IsDifferent());
  EXPECT_THAT(CompareBodies("color = v;", "color.xyz = v.xyz;"), IsDifferent());
  EXPECT_THAT(CompareBodies("vec4 t; color = t;", "color = v;"), IsNotVerified("defined result"));
}

TEST(Compare, SeesDiscards) {
  const char* const first = "if (v.x < 0.3) discard; color = v;";
  EXPECT_THAT(CompareBodies(first, "color = v.x < 0.3 ? -v : v; if (v.x < 0.3) demote;"), IsSame());
  EXPECT_THAT(CompareBodies(first, "color = v;"), IsDifferent());
  EXPECT_THAT(CompareBodies("color = v;", first), IsDifferent());
}

TEST(Compare, TexturesDependOnEverythingThatSelectsATexel) {
  const char* const samples[] = {"texture(first, v.xy)",
                                 "texture(second, v.xy)",
                                 "texture(first, v.yx)",
                                 "texture(first, v.xy, v.z)",
                                 "textureLod(first, v.xy, v.z)",
                                 "textureLod(first, v.xy, 0)",
                                 "vec4(textureSize(first, 0), v.xy)",
                                 "vec4(textureSize(second, 0), v.xy)",
                                 "textureOffset(first, v.xy, ivec2(1, 0))",
                                 "textureProj(first, v.xyz)",
                                 "textureGather(first, v.xy, 0)",
                                 "textureGather(first, v.xy, 1)",
                                 "textureGrad(first, v.xy, v.zw, v.wz)",
                                 "texelFetch(first, ivec2(v), 0)"};
  std::vector<test::Words> modules;
  for (const char* sample : samples)
    modules.push_back(Fragment("color = " + std::string(sample) + ";"));
  for (size_t i = 0; i < modules.size(); ++i) {
    for (size_t j = 0; j <= i; ++j) {
      EXPECT_EQ(Compare(modules[i], modules[j], {.invocations = 64}).verdict,
                i == j ? Verdict::kSame : Verdict::kDifferent)
          << samples[i] << " against " << samples[j];
    }
  }
  EXPECT_THAT(CompareBodies("color = texture(first, v.xy * 0.1 * 3.0);",
                            "color = texture(first, v.xy * 0.3);"),
              IsSame());
}

TEST(Compare, MatchesInterfacesByLocationAndBinding) {
  const auto vertex = [](const std::string& text) {
    return test::CompileGlsl("#version 450\n" + text, test::Stage::kVertex);
  };
  const test::Words first = vertex(R"(
    layout(location = 0) in vec4 unused; layout(location = 1) in mat2 m;
    layout(binding = 3) uniform U { float pad; float k; };
    layout(location = 2) out vec2 o;
    void main() { o = m[1] * k; gl_Position = vec4(gl_VertexIndex); })");
  const std::string second = R"(
    layout(binding = 3) uniform V { layout(offset = 4) float gain; };
    layout(location = 2) in vec2 column;
    void main() { gl_Position = vec4(gl_VertexIndex); p = TYPE(gain * column); })";
  EXPECT_THAT(
      Compare(first, vertex("#define TYPE vec2\nlayout(location = 2) out TYPE p;" + second)),
      IsSame());
  EXPECT_THAT(
      Compare(first, vertex("#define TYPE vec2\nlayout(location = 3) out TYPE p;" + second)),
      IsDifferent());
  EXPECT_THAT(
      Compare(first, vertex("#define TYPE ivec2\nlayout(location = 2) out TYPE p;" + second)),
      IsNotVerified("different types"));
  EXPECT_THAT(Compare(first, Fragment("color = v;")), IsNotVerified("different entry points"));
}

TEST(Compare, SeesMissingAndExtraStores) {
  const test::Words one = Compute("r[0] = a[0];");
  const test::Words two = Compute("r[0] = a[0]; r[9] = 1;");
  EXPECT_THAT(Compare(one, two), IsDifferent());
  EXPECT_THAT(Describe(Compare(two, one)), HasSubstr("r[9]: 1 in the first module"));
  EXPECT_THAT(Compare(one, Compute("r[0] = a[0]; r[9] = r[9];")), IsSame());
}

TEST(Compare, SuppliesFixedValuesToBoth) {
  const std::string constant = "layout(constant_id = 4) const int k = 1;";
  const test::Words open = Fragment("color = v * u.m[2][1] * k;", constant);
  Module module;
  ASSERT_TRUE(module.Parse(open).ok());
  const auto u = std::ranges::find_if(module.globals(),
                                      [&](auto& in) { return module.Name(in.result) == "u"; });
  const Options options{.constants = {{4, 3}},
                        .leaves = {{u->result, {0, 2, 1}, std::bit_cast<uint32_t>(2.0f)}}};
  EXPECT_THAT(Compare(open, Fragment("color = v * 6.0;"), options), IsSame());
  EXPECT_THAT(Compare(open, Fragment("color = v * 2.0;"), options), IsDifferent());
  EXPECT_THAT(Compare(open, Fragment("color = v * 6.0;")), IsDifferent());
}

TEST(Compare, VariesSpecializationConstants) {
  const std::string constant = "layout(constant_id = 4) const int k = 7;";
  const Report report =
      Compare(Fragment("color = v * k;", constant), Fragment("color = v * 7.0;", constant));
  EXPECT_THAT(report, IsDifferent());
  EXPECT_THAT(Describe(report), HasSubstr("k = 14"));
}

TEST(Compare, TriesEachModeOfASpecializationConstant) {
  const auto differences = [](const std::string& test) {
    const std::string mode = "layout(constant_id = 4) const int k = 0;";
    return Describe(Compare(Fragment("color = v; " + test + " color *= 2.0; }", mode),
                            Fragment("color = v; " + test + " color *= 3.0; }", mode)));
  };
  EXPECT_THAT(differences("if (k == 37) {"), HasSubstr("k = 37"));
  EXPECT_THAT(differences("switch (k) { case 5: break; case 37:"), HasSubstr("k = 37"));
}

TEST(Compare, ReachesWhatOnlySmallInputsDo) {
  const std::string block = "layout(binding = 3) uniform M { mat4 p, m; };";
  const char* const test =
      "color = v; if (length(p * m * v) < 0.1 && p[0].x * p[0].y < 0.0) color *= ";
  EXPECT_THAT(Compare(Fragment(std::string(test) + "2.0;", block),
                      Fragment(std::string(test) + "3.0;", block)),
              IsDifferent());
}

TEST(Compare, DrawsLargeAndSmallInputsTogether) {
  const auto shader = [](const std::string& factor) {
    return Fragment("color = v; if (gain > 2.0 && length(p * m[0]) < 0.5) color *= " + factor + ";",
                    "layout(binding = 3) uniform M { mat4 p, m; }; layout(binding = 4) uniform G { "
                    "float gain; };");
  };
  EXPECT_THAT(Compare(shader("2.0"), shader("3.0")), IsDifferent());
}

TEST(Compare, SeesAConstantThatWasFrozenUnlessThatIsAllowed) {
  const test::Words open = Fragment("color = v * k;", "layout(constant_id = 4) const int k = 7;");
  const test::Words frozen = Fragment("color = v * 7.0;");
  EXPECT_THAT(Compare(open, frozen), IsDifferent());
  EXPECT_THAT(Compare(open, frozen, {.second_may_freeze = true}), IsSame());
}

TEST(Compare, SeesAWorkgroupSizeThatWasFrozen) {
  const auto shader = [](const std::string& size) {
    return test::CompileGlsl("#version 450\nlayout(" + size + R"() in;
      layout(constant_id = 0) const uint k = 1u;
      layout(binding = 0) buffer B { uint r[]; };
      void main() { r[gl_LocalInvocationIndex] = k; })");
  };
  EXPECT_THAT(Compare(shader("local_size_x_id = 0"), shader("local_size_x = 1")),
              IsNotVerified("workgroup sizes"));
}

TEST(Compare, TakesNoDiscardForADefinedResult) {
  const char* const body = "if (v.x > 0.5) discard; vec4 unset; color = unset;";
  EXPECT_THAT(CompareBodies(body, body), IsNotVerified("no input gave"));
  EXPECT_THAT(CompareBodies("discard;", "discard;"), IsSame());
}

TEST(Compare, NeverPassesWhatItCannotRun) {
  const test::Words plain = Fragment("color = v;");
  const test::Words endless = Fragment("color = v; while (u.count == u.count) color += 0.0;");
  const Options brief{.invocations = 64, .step_budget = 1000};
  EXPECT_THAT(Compare(endless, endless, brief), IsNotVerified("step budget"));
  EXPECT_THAT(Compare(plain, endless, brief), IsNotVerified("second module runs past"));
  const test::Words clock =
      Fragment("color = vec4(clock2x32ARB(), 0, 0);", "#extension GL_ARB_shader_clock : require\n");
  EXPECT_THAT(Compare(plain, clock), IsNotVerified("OpReadClockKHR in the second"));
  const test::Words huge = Compute("uint t[100000000]; t[p.n] = 1; r[0] = t[1];");
  EXPECT_THAT(Compare(huge, huge), IsNotVerified("so much"));
  EXPECT_THAT(Compare(plain, {}), IsNotVerified("cannot read the second"));
}

TEST(Compare, RefusesRecursion) {
  const test::Words words = test::Assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %call = OpFunctionCall %void %main
    OpReturn
    OpFunctionEnd)");
  EXPECT_THAT(Compare(words, words), IsNotVerified("recursion"));
}

TEST(Compare, RefusesAnInstructionThatLacksAnOperand) {
  const test::Words words = Compute("r[0] = p.n / p.n;");
  test::Words damaged = words;
  const auto division = std::ranges::find(damaged, 5U << 16 | static_cast<uint32_t>(Op::OpUDiv));
  ASSERT_NE(division, damaged.end());
  *division -= 1U << 16;
  damaged.erase(division + 4);
  EXPECT_THAT(Compare(words, damaged), IsNotVerified("bad instruction length"));
}

TEST(Compare, ReadsEitherByteOrderAndNoTruncation) {
  const test::Words words = Fragment("color = v * u.gain;");
  test::Words swapped = words;
  for (uint32_t& word : swapped) word = __builtin_bswap32(word);
  EXPECT_THAT(Compare(words, swapped), IsSame());
  for (size_t size = 0; size < words.size(); ++size) {
    EXPECT_THAT(Compare(words, std::span(words).first(size)), IsNotVerified("")) << size;
  }
}

}  // namespace
}  // namespace spvfold::verify
