// Rules from a file: what loads, what is refused, and where they fire.
#include <gmock/gmock.h>

#include <thread>

#include "rulefile/parser.h"
#include "spvfold/spvfold_c.h"
#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kGamma =
    "rule gamma: Pow(x, 2.2) => FMul(FMul(x, x), FAdd(FMul(x, 0.2), 0.8)) within 0.01 for x in "
    "0..1";

Words WithVaryings(const std::string& body, Stage stage = Stage::kFragment) {
  return CompileGlsl(R"(#version 450
    layout(binding = 0) uniform U { mat4 m; mat2x3 wide; vec4 q; ivec3 i, j; uvec3 u; };
    layout(location = 0) in vec4 v;
    layout(location = 0) out vec4 o;
    layout(location = 1) out ivec3 n;
    void main() {)" + body +
                         "}",
                     stage);
}

Options With(const std::string& text, Options options = {}) {
  options.rules = RuleSet(text, "my.rules");
  EXPECT_EQ(options.rules.error(), "");
  options.report = ReportFormat::kText;
  return options;
}

std::string Refusal(const std::string& text) {
  return std::string(RuleSet(text, "my.rules").error());
}

TEST(RulesFile, FiresOnRealCode) {
  const std::string loose = " needs NotNaN NotInf NSZ AllowReassoc";
  for (const auto& [rule, body] : std::vector<std::pair<std::string, std::string>>{
           {"IAdd(BitwiseAnd(x, y), BitwiseOr(x, y)) => IAdd(x, y)", "n = (j | i) + (i & j);"},
           {"MatrixTimesVector(OuterProduct(a, b), v) => VectorTimesScalar(a, Dot(b, v))" + loose,
            "o = outerProduct(q, v) * v.wzyx;"},
           {"Transpose(OuterProduct(a, b)) => OuterProduct(b, a)",
            "o.xy = v.xyz * transpose(outerProduct(v.zw, q.xyz)) * mat2(q);"},
           {"Determinant(Transpose(m)) => Determinant(m)" + loose + " width 64",
            "o.x = float(determinant(transpose(dmat2(q))));"},
           {"Dot(VectorShuffle(a, a, 1, 0), VectorShuffle(b, b, 1, 0)) => "
            "Dot(VectorShuffle(a, a, 0, 1), VectorShuffle(b, b, 0, 1))",
            "o.x = dot(v.yx, q.yx);"},
           {"CompositeExtract(UMulExtended(x, y), 0) => IMul(x, y)",
            "uvec3 high, low; umulExtended(u, uvec3(i), high, low); n = ivec3(low);"},
           {"ISub(x, BitwiseAnd(x, 7)) => IMul(UDiv(x, 8), 8)", "n = i - (i & 7);"},
           {"BitwiseXor(BitwiseOr(x, 0xFFFF0000), 0xFFFF0000u) => BitwiseAnd(x, 65535) width 32",
            "n = ivec3((u | 0xFFFF0000u) ^ 0xFFFF0000u);"},
           {"FDiv(x, Splat(Sqrt(y))) => VectorTimesScalar(x, InverseSqrt(y))" + loose,
            "o = v / sqrt(q.x);"},
           {"Select(SLessThan(x, y), x, y) => SMin(x, y)", "n = mix(j, i, lessThan(i, j));"},
           {"FSub(x, FMod(x, 1)) => Floor(x)" + loose, "o = v - mod(v, vec4(1));"},
           // Ours would take the inner instruction first, and the root.
           {"Exp2(FDiv(x, 2)) => Sqrt(Exp2(x)) within 1e-4 for x in -1..1",
            "o = exp2(clamp(v, -1, 1) / 2.0);"},
           {"Sqrt(FMul(x, x)) => FAbs(x)" + loose, "o = sqrt(v * v);"},
           {"FMul(x, 1) => x", "o.x = v.x * 1.0;"},
       }) {
    SCOPED_TRACE(rule);
    const Options options = With("rule mine: " + rule);
    FoldVerified(WithVaryings(body), options);
    EXPECT_THAT(Fold(WithVaryings(body), options).report, HasSubstr("1  mine\n"));
  }
}

TEST(RulesFile, TakesEachWordOfTheNotation) {
  EXPECT_EQ(Refusal(R"(version 1
    rule a: AnyOf(OpBitwiseAnd, OpBitwiseOr)(Named(w, Same(x, y)), y) => w
    rule b: Is(OpFAdd)(x, Exactly(-0.0)) => x;
    rule c: Select(Each(kTrue), x, y) => x
    rule d: IMul(IMul(x, c), d) => IMul(x, IMul(c, d))
    rule e: FMax(x, y) => x within 1e-3 for x in 1..2, y in -1..1)"),
            "");
}

TEST(RulesFile, FiresOnlyOnTypesForWhichItIsValid) {
  const Options options =
      With("rule mine: Length(x) => FAbs(x) needs NotInf NotNaN AllowTransform");
  EXPECT_EQ(Count(FoldVerified(WithVaryings("o.x = length(v);"), options), "Length"), 1);
  const Options square =
      With("rule mine: FMul(x, x) => Pow(FAbs(x), 2) needs AllowTransform NotNaN");
  EXPECT_EQ(Count(FoldVerified(WithVaryings("double d = v.x; o.x = float(d * d);"), square), "Pow"),
            0);
}

TEST(RulesFile, AnApproximationKeepsTheNumericalPromises) {
  const std::string gamma = "pow(clamp(v, 0, 1), vec4(2.2))";
  const auto powers = [](const std::string& body, const Options& options) {
    return Count(FoldValid(WithVaryings(body, Stage::kVertex), options), "Pow");
  };
  const Options options = With(kGamma);
  EXPECT_EQ(powers("o = " + gamma + ";", options), 0);
  EXPECT_THAT(Fold(WithVaryings("o = " + gamma + ";"), options).report,
              HasSubstr("Approximated:\n  approximated by gamma, within 0.01"));
  for (const std::string& body : std::vector<std::string>{
           "o = pow(clamp(v, 0, 1.1), vec4(2.2));", "precise vec4 x = " + gamma + " * q; o = x;",
           "o = fract(" + gamma + " * 4375.5);", "n = ivec3(" + gamma + " * 255.0);",
           "gl_Position = " + gamma + ";"})
    EXPECT_EQ(powers(body, options), 1) << body;
  EXPECT_EQ(powers("o = " + gamma + ";", With(kGamma, {.float_mode = FloatMode::kExact})), 1);
  EXPECT_EQ(powers("o = " + gamma + ";", With(kGamma, {.disabled_rules = {"gamma"}})), 1);
}

TEST(RulesFile, AnApproximationLosesNoSignAndNoGuard) {
  const Words root = WithVaryings("o = sqrt(sqrt(clamp(v, 0, 1)));");
  EXPECT_THAT(
      Fold(root, With("rule mine: Sqrt(x) => FSub(x, 0.1) within 0.4 for x in 0..1")).report,
      Not(HasSubstr("mine")));
  const Words guarded = WithVaryings("o = min(sin(clamp(v, 0, 1.5)), 1.2);");
  const Words folded =
      FoldValid(guarded, With("rule mine: Sin(x) => x within 0.6 for x in 0..1.5"));
  EXPECT_EQ(Count(folded, "Sin"), 0);
  EXPECT_EQ(Count(folded, "FMin"), 1);
}

TEST(RulesFile, AWrongRuleIsRefusedWithAnInput) {
  for (const auto& [rule, cause] : std::vector<std::pair<std::string, std::string>>{
           {"IAdd(BitwiseAnd(x, y), BitwiseOr(x, y)) => BitwiseXor(x, y)",
            "it is wrong: with int x = "},
           {"FAdd(x, 0) => x", "it holds with `needs NSZ`"},
           {"FSub(x, x) => 0", "it holds with `needs NotNaN`"},
           {"BitwiseAnd(x, 0xFFFFFFFF) => x", "it holds with `width 32`"},
           {"IEqual(x, 123456) => false", "x = 123456"},
           {"SLessThan(x, y) => SLessThanEqual(x, y)", "gives false and the replacement true"},
           {"IMul(x, 0) => ISub(UDiv(x, x), 1)", "the replacement is undefined"},
           {"MatrixTimesMatrix(a, b) => MatrixTimesMatrix(b, a) needs NotNaN NotInf NSZ "
            "AllowReassoc",
            "with mat2x2 a = ("},
           {"Normalize(x) => FSign(x) needs NotNaN NotInf NSZ AllowTransform", "with vec2 x"},
           {"Sin(x) => x needs NotNaN NotInf NSZ AllowTransform", "it is wrong"},
           {"Pow(x, 2.2) => FMul(x, x) within 0.01 for x in 0..1",
            "it passes its error: with float x = 0."},
           {"IAdd(x, y) => IAdd(IAdd(x, 1), ISub(y, 1))", "rewriting does not end"},
           {"IMul(x, 2) => IAdd(x, x) rule back: IAdd(x, x) => IMul(x, 2)",
            "goes on with `back`, `bad`"},
       }) {
    EXPECT_THAT(
        Refusal("# Ours.\nrule bad: " + rule),
        testing::AllOf(testing::StartsWith("my.rules:2:6: rule `bad`: "), HasSubstr(cause)));
  }
}

TEST(RulesFile, AMistakeHasItsLineAndColumn) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"rule a: Fmul(x, 1) => x",
            "1:9: rule `a`: `Fmul` is no pure instruction; did you mean `FMul`?"},
           {"rule a: FMul(xs, 1) => x",
            "1:24: rule `a`: the pattern has no variable `x`; did you mean `xs`?"},
           {"rule a: FMul(x) => x", "1:9: rule `a`: `FMul` takes 2 operands, not 1"},
           {"rule a: FMul(x, 1) -> x", "1:20: rule `a`: expected `=>`, not `-`"},
           {"rule a: FMul(x, 1) \xE2\x87\x92 x", "which is not ASCII"},
           {"rule a: FMul(x, 1) => x\r\n  needs NotNan",
            "2:9: rule `a`: unknown permission `NotNan`; did you mean `NotNaN`?"},
           {"rule a: FMul(x, 1) => x need NSZ", "did you mean `needs`?"},
           {"rule a: FNegate(SNegate(x)) => x",
            "1:9: rule `a`: `FNegate` would be invalid with these operands: integers"},
           {"rule a: FMul(x, 2) => IAdd(x, x)",
            "1:23: rule `a`: `IAdd` would be invalid with these operands: float, float"},
           {"rule a: Dot(x, x) => FMul(x, x)",
            "1:22: rule `a`: the replacement would be invalid, since it gives vec2 where the "
            "pattern gives float"},
           {"rule a: IMul(x, 0.5) => x", "`IMul` would be invalid"},
           {"rule a: Ldexp(x, x) => x", "no types fit the pattern"},
           {"", "the file is empty"},
           {"rule a: x => x", "a pattern starts with an instruction"},
           {"rule inline: Not(Not(x)) => x", "has that name"},
           {"version 2\nlater", "1:9: version `2` needs a newer spirv-fold"},
           {"rule a: Not(x) => " + std::string(100'000, '('), "expected an instruction"},
           {std::string(rulefile::kMaxFileBytes + 1, ' '), "at most 1 MB"},
       }) {
    EXPECT_THAT(Refusal(text), HasSubstr(message));
  }
  for (const char* word : {"Not(", "Named(w, "}) {
    std::string deep = "rule a: ";
    for (int i = 0; i < 50'000; ++i) deep += word;
    EXPECT_THAT(Refusal(deep), testing::StartsWith("my.rules:1:"));
  }
}

TEST(RulesFile, RulesThatFeedEachOtherOnlyInAShaderComeToAnEnd) {
  // Ours put the factors together again.
  const Options options = With("rule split: IMul(x, 6) => IMul(IMul(x, 2), 3)");
  const Words input = WithVaryings("n = i * 6;");
  EXPECT_LT(FoldVerified(input, options).size(), 2 * input.size());
}

TEST(RulesFile, OneSetServesManyThreadsAndComesFirstInTheList) {
  const Options options{.rules = RuleSet("rule b: Not(Not(x)) => x", "", RuleSet(kGamma, ""))};
  EXPECT_EQ(ListRules(options.rules).at(1).summary, "Not(Not(x)) => x");
  const PreparedModule module(WithVaryings("o = pow(clamp(v, 0, 1), vec4(2.2));"));
  std::vector<Words> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Words& result : results)
      threads.emplace_back([&] { result = module.Fold(options).words; });
  }
  EXPECT_EQ(Count(results[0], "Pow"), 0);
  EXPECT_THAT(results, testing::Each(results[0]));
  EXPECT_FALSE(module.Fold({.rules = RuleSet("rule", "")}).ok);
}

TEST(RulesFile, InC) {
  spvfold_rule_set* const bad = spvfold_rule_set_load("rule a", "c.rules", nullptr);
  EXPECT_THAT(spvfold_rule_set_error(bad), testing::StartsWith("c.rules:1:7"));
  spvfold_rule_set_destroy(bad);
  spvfold_rule_set* const set = spvfold_rule_set_load(kGamma, nullptr, nullptr);
  spvfold_rules* const list = spvfold_rule_set_list(set);
  spvfold_rule first;
  ASSERT_TRUE(spvfold_rules_get(list, 0, &first));
  EXPECT_STREQ(first.name, "gamma");
  spvfold_rules_destroy(list);
  spvfold_options* const options = spvfold_options_create();
  spvfold_options_set_rules(options, set);
  spvfold_rule_set_destroy(set);
  const Words input = WithVaryings("o = pow(clamp(v, 0, 1), vec4(2.2));");
  spvfold_result* const result = spvfold_fold(input.data(), input.size(), options);
  size_t count = 0;
  const uint32_t* const words = spvfold_result_words(result, &count);
  EXPECT_EQ(Count({words, words + count}, "Pow"), 0);
  spvfold_result_destroy(result);
  spvfold_options_destroy(options);
}

// A module with one instruction for each signature, of signed and of unsigned integers.
class SignatureModule {
 public:
  void Add(Op op, const rules::Signature& signature, bool is_signed) {
    using enum rules::Signature::Sign;
    const bool result = signature.sign == kAny ? is_signed : signature.sign == kSigned;
    const std::string name = grammar::Info(op).name;
    std::string line = "%r" + std::to_string(count_++) + " = " +
                       (grammar::IsExtended(op) ? "OpExtInst" : name) + " %" +
                       Type(signature.shapes[0], result);
    if (grammar::IsExtended(op)) line += " %glsl " + name;
    for (size_t i = 1; i < signature.shapes.size(); ++i)
      line +=
          " %a_" + Type(signature.shapes[i], (signature.tied >> i & 1) != 0 ? result : is_signed);
    const eval::Shape last = signature.shapes.back();
    if (op == Op::OpCompositeExtract || op == Op::OpCompositeInsert)
      line += rules::IsPair(last) && last.kind != signature.shapes[0].kind ? " 1" : " 0";
    for (int lane = 0; op == Op::OpVectorShuffle && lane < signature.shapes[0].rows; ++lane)
      line += " 1";
    code_ += line + "\n";
  }

  std::string Text() const {
    return "OpCapability Shader OpCapability Int8 OpCapability Int16 OpCapability Int64 "
           "OpCapability Float16 OpCapability Float64\n%glsl = OpExtInstImport \"GLSL.std.450\"\n"
           "OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main \"main\"\n%void = OpTypeVoid\n"
           "%fn = OpTypeFunction %void\n" +
           types_ + "%main = OpFunction %void None %fn\n%entry = OpLabel\n" + code_ +
           "OpReturn OpFunctionEnd";
  }

 private:
  std::string Type(eval::Shape shape, bool is_signed) {
    is_signed &= shape.kind == eval::Kind::kInt;
    std::string name = std::to_string(std::bit_cast<uint32_t>(shape)) + (is_signed ? "s" : "u");
    if (types_.find("%" + name + " =") != std::string::npos) return name;
    const std::string width = std::to_string(shape.width);
    std::string type = shape.kind == eval::Kind::kBool  ? "Bool"
                       : shape.kind == eval::Kind::kInt ? "Int " + width + (is_signed ? " 1" : " 0")
                                                        : "Float " + width;
    if (rules::IsPair(shape)) {
      type = "Struct %" + Type(rules::PartOfPair(shape, 0), is_signed);
      type += " %" +
              Type(rules::PartOfPair(shape, 1), is_signed || shape.columns == rules::kExponentPair);
    } else if (shape.columns > 1) {
      type = "Matrix %" + Type({shape.kind, shape.width, shape.rows}, false) + " " +
             std::to_string(shape.columns);
    } else if (shape.rows > 1) {
      type = "Vector %" + Type(shape.scalar(), is_signed) + " " + std::to_string(shape.rows);
    }
    types_ += "%" + name + " = OpType" + type + "\n%a_" + name + " = OpUndef %" + name + "\n";
    return name;
  }

  std::string types_;
  std::string code_;
  int count_ = 0;
};

TEST(RulesFile, EachSignatureIsValid) {
  for (const Op op : rules::PureInstructions()) {
    if (!Refusal("rule a: Not(x) => " + std::string(rulefile::NameInFile(op)))
             .ends_with("the end of the file"))
      continue;  // It may stand only in a pattern.
    SignatureModule module;
    for (const rules::Signature& signature : rules::SignaturesOf(op)) {
      for (const bool is_signed : {false, true}) module.Add(op, signature, is_signed);
    }
    EXPECT_EQ(Validate(Assemble(module.Text(), "spv1.4"), "vulkan1.2"), "")
        << grammar::Info(op).name;
  }
}

}  // namespace
}  // namespace spvfold::test
