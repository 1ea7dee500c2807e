// Names, values and values files.

#include "bake/shaders.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const Words& Shader() {
  static const Words module = Compute(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(constant_id = 0) const int COUNT = -2;
    layout(constant_id = 1) const bool FLAG = true;
    layout(constant_id = 2) const float GAIN = 0.1;
    layout(constant_id = 3) const uint64_t SEED = 5;
    layout(constant_id = 4) const int8_t SMALL = int8_t(-1);
    layout(constant_id = 5) const float16_t HALF = 1.0hf;
    struct Light { vec3 color; float power; };
    layout(push_constant) uniform Push { float exposure; uint mask; } pc;
    layout(set = 2, binding = 1) uniform Scene { mat2x3 m; Light lights[2]; } scene;
    layout(binding = 3) buffer Out { int n; float g; uint64_t s; int8_t b; float16_t h; } o;)",
                                      R"(
    o.n = FLAG ? COUNT : 0; o.g = GAIN; o.s = SEED; o.b = SMALL; o.h = HALF;
    d[i] = pc.exposure + pc.mask + scene.m[0].x + scene.lights[i].power;)");
  return module;
}

TEST(Values, ScalarsKeepEveryBit) {
  const struct {
    NamedValue value;
    const char* expected;
  } cases[] = {
      {{"COUNT", "-2147483648"}, "= OpConstant %int -2147483648\n"},
      {{"COUNT", "3.0"}, "= OpConstant %int 3\n"},
      {{"COUNT", "1e3"}, "= OpConstant %int 1000\n"},
      {{"0", "0x7f"}, "= OpConstant %int 127\n"},
      {{"GAIN", "7"}, "= OpConstant %float 7\n"},
      {{"GAIN", "-0"}, "= OpConstant %float -0\n"},
      {{"GAIN", ".5"}, "= OpConstant %float 0.5\n"},
      {{"GAIN", "3.4028235e38"}, "= OpConstant %float 3.40282347e+38\n"},
      {{"GAIN", "\"-inf\""}, "= OpConstant %float -0x1p+128\n"},
      {{"SEED", "18446744073709551615"}, "= OpConstant %ulong 18446744073709551615\n"},
      {{"SMALL", "-128"}, "= OpConstant %char -128\n"},
      {{"HALF", "0.1"}, "= OpConstant %half 0x1.998p-4\n"},
  };
  for (const auto& [value, expected] : cases) {
    EXPECT_THAT(Disassemble(Bake(Shader(), {.values = {value}})), HasSubstr(expected));
  }
}

TEST(Values, AFileGivesTheSameBits) {
  const NamedValue cases[] = {{"GAIN", "-0"},
                              {"GAIN", "1.0000000596046448"},
                              {"GAIN", "1e-45"},
                              {"COUNT", "-0"},
                              {"COUNT", R"("-0x80000000")"},
                              {"SEED", "18446744073709551615"},
                              {"SEED", "9007199254740993"}};
  for (const NamedValue& value : cases) {
    EXPECT_EQ(Bake(Shader(), '"' + value.name + "\": " + value.value),
              Bake(Shader(), {.values = {value}}))
        << value.value;
  }
}

TEST(Values, MistakesSayWhatWasExpected) {
  const struct {
    NamedValue value;
    const char* expected;
  } cases[] = {
      {{"COUNT", "1.5"}, "int: expected an integer from -2147483648 to 2147483647, but got 1.5"},
      {{"COUNT", "2147483648"}, "but got 2147483648"},
      {{"COUNT", "true"}, "expected an integer"},
      {{"SEED", "18446744073709551616"}, "from 0 to 18446744073709551615"},
      {{"SEED", "9007199254740993.0"}, "expected an integer"},
      {{"SEED", "-0xffffffffffffffff"}, "expected an integer"},
      {{"COUNT", "-18446744073709551615"}, "expected an integer"},
      {{"GAIN", "\xff"}, "but got \"\xef\xbf\xbd\""},
      {{"SMALL", "128"}, "from -128 to 127"},
      {{"FLAG", "2"}, "expected true or false"},
      {{"GAIN", "1e39"}, "expected a number of at most 3.4028235e+38"},
      {{"GAIN", "1,5"}, "but got \"1,5\""},
      {{"GAIN", "null"}, "but got null"},
      {{"HALF", "65520"}, "at most 65504"},
      {{"pc.mask", "-1"}, "from 0 to 4294967295"},
      {{"pc", "1"}, "`pc` has type Push: expected an object"},
      {{"scene.m", "[1, 2, 3, 4, 5, 6]"},
       "an array of 2 columns of 3 numbers, but got an array of 6"},
      {{"scene.m", "[[1, 2, 3], [4, 5]]"}, "`scene.m[1]` has type vec3: expected an array of 3"},
      {{"scene.m", "[[1, 2"}, "the value of `scene.m` is not JSON"},
      {{"scene.lights[2].power", "1"}, "the index must be less than 2"},
      {{"scene.lights[0]", R"({"colour": [1, 2, 3]})"}, "did you mean `scene.lights[0].color`?"},
      {{"pc.exposur", "1"}, "unknown name `pc.exposur`; did you mean `pc.exposure`?"},
      {{"exposur", "1"}, "did you mean `pc.exposure`?"},
      {{"CONT", "1", "a.json: line 2"},
       "a.json: line 2: unknown name `CONT`; did you mean `COUNT`"},
      {{"9", "1"}, "unknown name `9`"},
      {{"o.n", "1"}, "unknown name `o.n`"},
      {{"pc.exposure.x", "1"}, "unknown name"},
      {{"scene.m[", "1"}, "unknown name"},
      {{"", "1"}, "unknown name"},
  };
  for (const auto& [value, expected] : cases) {
    EXPECT_THAT(Refusal(Fold(Shader(), {.values = {value}})), HasSubstr(expected));
  }
}

TEST(Values, UnknownNamesMayBeIgnored) {
  Options options = WithValues(R"("other": 1, "pc": {"exposure": 2, "other": 3})");
  options.ignore_unknown_names = true;
  EXPECT_EQ(Bake(Shader(), options), Bake(Shader(), R"("pc.exposure": 2)"));
}

TEST(Values, TheLaterOneCounts) {
  EXPECT_EQ(Bake(Shader(), R"("COUNT": 1, "0": 2, "pc": {"exposure": 3}, "Push.exposure": 4)"),
            Bake(Shader(), R"("COUNT": 2, "pc.exposure": 4)"));
}

TEST(Values, OnlyFreezingBakesTheRest) {
  Options options = WithValues(R"("COUNT": 4)");
  EXPECT_THAT(Disassemble(Bake(Shader(), options)),
              testing::AllOf(HasSubstr("%GAIN SpecId 2"), Not(HasSubstr("SpecId 0"))));
  options.freeze_spec_constants = true;
  EXPECT_THAT(Disassemble(Bake(Shader(), options)),
              testing::AllOf(HasSubstr("= OpConstant %int 4\n"), Not(HasSubstr("Spec")),
                             HasSubstr("= OpConstant %char -1\n")));
}

TEST(Values, ListsWhatCanBeBaked) {
  const PreparedModule prepared(Shader());
  std::vector<std::string> rows;
  for (const ConstantInfo& c : prepared.constants()) {
    rows.push_back(c.name + " " + c.number + " " + c.type + " " + c.default_value);
  }
  EXPECT_THAT(
      rows,
      testing::UnorderedElementsAre(
          "COUNT 0 int -2", "FLAG 1 bool true", "GAIN 2 float 0.1", "SEED 3 uint64_t 5",
          "SMALL 4 int8_t -1", "HALF 5 float16_t 1.0", "pc.exposure push.0 float ",
          "pc.mask push.1 uint ", "scene.m 2.1.0 mat2x3 ", "scene.lights 2.1.1 Light[2] ",
          "scene.lights[0].color 2.1.1[0].0 vec3 ", "scene.lights[0].power 2.1.1[0].1 float "));
}

TEST(ValuesFile, AsPeopleSaveIt) {
  Options options;
  ASSERT_TRUE(ParseValues("\xef\xbb\xbf// Release\r\n{\r\n  /* int */ \"COUNT\": 3.0,\r\n"
                          "  \"GAIN\": 2 // float\r\n}\r\n",
                          "v.json", options.values)
                  .ok);
  EXPECT_EQ(options.values[1].origin, "v.json: line 4");
  EXPECT_EQ(Bake(Shader(), options), Bake(Shader(), R"("COUNT": 3, "GAIN": 2.0)"));
}

TEST(ValuesFile, MistakesGiveLineAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"{\n\"a\": 1,\n}", "v.json: line 2: JSON allows no comma after the last item"},
      {"{\n\"a\": 1\n\"b\": 2}", "line 3: syntax error at column 3 in `\"b\": 2}`"},
      {"{\"a\": 1,\n\"a\": 2}", "line 2: \"a\" is given twice"},
      {"{\n'a': 1}", "line 2: syntax error"},
      {"{\"a\": 1}\n{}", "line 2"},
      {"{\"a\":\n1e999}", "line 2: number overflow"},
      {std::string("{}\n\0{", 5), "line 2: the text holds a NUL"},
      {"{\"a\": -Infinity}", "line 1: JSON has no Infinity; write"},
      {"[1]", "expected one object"},
      {"", "line 1: syntax error: the text ends too early"},
      {"{\"a\": \"b\n}", "line 1: syntax error at column 9"},
      {"{\"a\": " + std::string(100000, '['), "nested too deeply"},
  };
  for (const auto& [text, expected] : cases) {
    std::vector<NamedValue> values;
    EXPECT_THAT(Refusal(ParseValues(text, "v.json", values)), HasSubstr(expected));
    EXPECT_TRUE(values.empty());
  }
}

TEST(BakedSizes, MustNotMakeMembersOverlap) {
  const std::string length = "layout(constant_id = 0) const int N = 2;";
  const Words followed =
      Compute(length + "layout(binding = 1) uniform U { vec4 l[N]; float after; };",
              "d[i] = l[i].x + after;");
  Bake(followed, R"("N": 1)");
  Bake(followed, R"("N": 2)");
  EXPECT_THAT(Refusal(Fold(followed, WithValues(R"("N": 3)"))),
              testing::AllOf(HasSubstr("`l` of a block would overlap"), HasSubstr("`N`")));

  const Words nested =
      Compute(length + "struct S { vec4 l[N]; }; layout(binding = 1) uniform U { S s[2]; };",
              "d[i] = s[i].l[i].x;");
  EXPECT_THAT(Refusal(Fold(nested, WithValues(R"("N": 3)"))), HasSubstr("elements of an array"));
  Bake(Compute(length + "layout(binding = 1) uniform U { float first; vec4 l[N]; };",
               "d[i] = l[i].x;"),
       R"("N": 9)");
}

}  // namespace
}  // namespace spvfold::test
