#include "rules/fold_fixture.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <vector>

#include "grammar/grammar.h"
#include "spvfold/spvfold.h"
#include "support/spirv.h"

namespace spvfold::test {
namespace {

const std::map<std::string, std::string> kRunTimeValues = {
    {"%x", "%float"}, {"%y", "%float"}, {"%z", "%float"},   {"%v2", "%vec2"},
    {"%v3", "%vec3"}, {"%w3", "%vec3"}, {"%v4", "%vec4"},   {"%m2", "%mat2x2"},
    {"%a", "%uint"},  {"%b", "%uint"},  {"%c", "%uint"},    {"%s", "%int"},
    {"%p", "%bool"},  {"%q", "%bool"},  {"%st", "%struct"}, {"%arr", "%array"}};

// Turns the text of a case into a module that stores its value.
class ModuleText {
 public:
  ModuleText(const std::string& expression, unsigned flags, int width)
      : flags_(flags), width_(width) {
    std::string spaced;
    for (const char c : expression) {
      spaced += std::string_view("()[]").find(c) == std::string_view::npos
                    ? std::string(1, c)
                    : std::string{' ', c, ' '};
    }
    std::istringstream words(spaced);
    for (std::string word; words >> word;) tokens_.push_back(word);
    result_ = std::isupper(tokens_[0][0]) != 0 ? Instruction() : Operand();
  }

  std::string Text() const {
    std::ostringstream text;
    for (const char* capability :
         {"Shader", "Float16", "Float64", "Int16", "Int64", "DenormFlushToZero",
          "SignedZeroInfNanPreserve", "RoundingModeRTZ"}) {
      text << "OpCapability " << capability << "\n";
    }
    text << "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n"
         << "OpEntryPoint GLCompute %main \"main\" %sink" << interface_ << "\n"
         << "OpExecutionMode %main LocalSize 1 1 1\n"
         << Mode(kPreserve, "SignedZeroInfNanPreserve") << Mode(kFlush, "DenormFlushToZero")
         << Mode(kTowardZero, "RoundingModeRTZ") << names_ << decorations_ << Types() << globals_
         << "%sink_type = OpTypePointer Workgroup " << result_.type
         << "\n%sink = OpVariable %sink_type Workgroup\n"
         << "%main = OpFunction %void None %signature\n%entry = OpLabel\n"
         << body_ << "OpStore %sink " << result_.id << "\nOpReturn\nOpFunctionEnd\n";
    return text.str();
  }

 private:
  struct Typed {
    std::string id;
    std::string type;
  };

  std::string Mode(FoldFlag flag, const std::string& name) const {
    return (flags_ & flag) != 0
               ? "OpExecutionMode %main " + name + " " + std::to_string(width_) + "\n"
               : "";
  }

  std::string Types() const {
    std::ostringstream text;
    text << "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%bool = OpTypeBool\n"
         << "%float = OpTypeFloat " << width_ << "\n%uint = OpTypeInt " << width_
         << " 0\n%int = OpTypeInt " << width_ << " 1\n";
    if (width_ != 64) text << "%f64 = OpTypeFloat 64\n%u64 = OpTypeInt 64 0\n";
    for (int n = 2; n <= 4; ++n) {
      text << "%vec" << n << " = OpTypeVector %float " << n << "\n%uvec" << n
           << " = OpTypeVector %uint " << n << "\n%bvec" << n << " = OpTypeVector %bool " << n
           << "\n";
      for (int c = 2; c <= 4; ++c)
        text << "%mat" << c << "x" << n << " = OpTypeMatrix %vec" << n << " " << c << "\n";
    }
    text << "%struct = OpTypeStruct %float %vec2\n%twin = OpTypeStruct %float %vec2\n"
         << "%three = OpConstant %uint 3\n%array = OpTypeArray %float %three\n";
    return text.str();
  }

  std::string NewId() { return "%t" + std::to_string(++ids_); }

  Typed Global(const std::string& opcode, const std::string& type,
               const std::string& operands = "") {
    const std::string id = NewId();
    globals_ += id + " = " + opcode + " " + type + " " + operands + "\n";
    return {id, type};
  }

  Typed Instruction() {
    const std::string name = tokens_.at(next_++);
    const std::string type = tokens_.at(next_++);
    std::string line =
        name.starts_with("Op") ? name + " " + type : "OpExtInst " + type + " %glsl " + name;
    while (next_ < tokens_.size() && tokens_[next_] != "]") line += " " + Operand().id;
    ++next_;
    const std::string id = NewId();
    body_ += id + " = " + line + "\n";
    if ((flags_ & kNoContraction) != 0) decorations_ += "OpDecorate " + id + " NoContraction\n";
    return {id, type};
  }

  Typed Composite() {
    std::string parts;
    std::string type;
    int count = 0;
    for (; tokens_.at(next_) != ")"; ++count) {
      const Typed part = Operand();
      parts += " " + part.id;
      type = part.type;
    }
    ++next_;
    const std::string size = std::to_string(count);
    const std::string whole = type == "%float"  ? "%vec" + size
                              : type == "%uint" ? "%uvec" + size
                              : type == "%bool" ? "%bvec" + size
                                                : "%mat" + size + "x" + type.back();
    return Global("OpConstantComposite", whole, parts);
  }

  Typed RunTime(const std::string& name) {
    const std::string& type = kRunTimeValues.at(name);
    if (interface_.find(name + "_in") == std::string::npos) {
      interface_ += " " + name + "_in";
      names_ += "OpName " + name + "_in \"" + name + "\"\n";
      globals_ += name + "_type = OpTypePointer Workgroup " + type + "\n" + name +
                  "_in = OpVariable " + name + "_type Workgroup\n";
      body_ += name + " = OpLoad " + type + " " + name + "_in\n";
    }
    return {name, type};
  }

  Typed Operand() {
    const std::string token = tokens_.at(next_++);
    const std::string stem = token.substr(0, token.size() - 1);
    if (token == "[") return Instruction();
    if (token == "(") return Composite();
    if (token[0] == '#') return {token.substr(1), ""};
    if (token[0] == '%') return RunTime(token);
    if (token == "true") return Global("OpConstantTrue", "%bool");
    if (token == "false") return Global("OpConstantFalse", "%bool");
    if (token.starts_with("null:")) return Global("OpConstantNull", "%" + token.substr(5));
    if (token.starts_with("undef:")) return Global("OpUndef", "%" + token.substr(6));
    if (token.back() == 'u') return Global("OpConstant", "%uint", stem);
    if (token.back() == 'i') return Global("OpConstant", "%int", stem);
    return Global("OpConstant", "%float", token);
  }

  unsigned flags_;
  int width_;
  std::vector<std::string> tokens_;
  size_t next_ = 0;
  int ids_ = 0;
  Typed result_;
  std::string interface_, names_, decorations_, globals_, body_;
};

// The stored value as a tree that names no id, so that two modules can be compared.
class StoredValue {
 public:
  explicit StoredValue(const Words& words) {
    for (size_t at = grammar::kHeaderWords; at < words.size(); at += words[at] >> 16) {
      const std::span<const uint32_t> instruction(&words[at], words[at] >> 16);
      const Op op = grammar::CoreOp(words[at] & 0xffff);
      if (op == Op::OpName) names_[instruction[1]] = grammar::ReadString(instruction.subspan(2));
      if (op == Op::OpStore) stored_ = instruction[2];
      if (grammar::Info(op).has_result)
        by_id_[instruction[grammar::Info(op).has_type ? 2 : 1]] = instruction;
    }
  }

  std::string Text() const { return Text(stored_); }

 private:
  std::string Text(uint32_t id) const {
    if (names_.contains(id)) return names_.at(id);
    const std::span<const uint32_t> instruction = by_id_.at(id);
    const Op op = grammar::CoreOp(instruction[0] & 0xffff);
    const bool has_type = grammar::Info(op).has_type;
    const std::span<const uint32_t> operands = instruction.subspan(has_type ? 3 : 2);
    std::vector<grammar::Word> kinds;
    grammar::ClassifyOperands(op, operands, kinds);
    std::string text =
        std::string("[") + grammar::Info(op).name + (has_type ? " " + Text(instruction[1]) : "");
    for (size_t i = 0; i < operands.size(); ++i) {
      text +=
          " " + (kinds[i] == grammar::Word::kId ? Text(operands[i]) : std::to_string(operands[i]));
    }
    return text + "]";
  }

  std::map<uint32_t, std::span<const uint32_t>> by_id_;
  std::map<uint32_t, std::string> names_;
  uint32_t stored_ = 0;
};

Words Build(const char* expression, unsigned flags, int width) {
  return Assemble(ModuleText(expression, flags, width).Text(), "spv1.4");
}

}  // namespace

testing::AssertionResult Folds(const FoldCase& fold, int width) {
  const Words input = Build(fold.instruction, fold.flags, width);
  const Words expected = fold.expected == kUnchanged ? input : Build(fold.expected, 0, width);
  Options options;
  if ((fold.flags & kExactMode) != 0) options.float_mode = FloatMode::kExact;
  options.disabled_rules = {"narrow-load"};  // Run-time values stay the loads that name them.
  const Result result = Fold(input, options);
  if (!result.ok) return testing::AssertionFailure() << result.diagnostics[0].message;
  for (const Words* module : {&input, &result.words}) {
    const std::string fault = Validate(*module);
    if (!fault.empty()) return testing::AssertionFailure() << fault << Disassemble(*module);
  }
  if (StoredValue(result.words).Text() != StoredValue(expected).Text()) {
    return testing::AssertionFailure() << "folds to\n" << Disassemble(result.words);
  }

  // The algebra can often do the same, so it is off on both sides.
  for (const RuleInfo& rule : ListRules()) {
    if (rule.name.starts_with("algebra-")) options.disabled_rules.push_back(rule.name);
  }
  const Result with = Fold(input, options);
  options.disabled_rules.emplace_back(fold.rule);
  const Result without = Fold(input, options);
  if (!without.ok) return testing::AssertionFailure() << without.diagnostics[0].message;
  if (fold.expected != kUnchanged && without.words == with.words) {
    return testing::AssertionFailure() << "folds the same without " << fold.rule;
  }
  return testing::AssertionSuccess();
}

std::string CaseName(const testing::TestParamInfo<FoldCase>& info) {
  std::string name = info.param.rule + ("_" + std::to_string(info.index));
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

TEST_P(FoldTest, Matches) {
  for (const int width : {16, 32, 64}) {
    if (width != 32 && (GetParam().flags & kOnly32) != 0) continue;
    EXPECT_TRUE(Folds(GetParam(), width)) << "at " << width << " bits";
  }
}

}  // namespace spvfold::test
