// An invariant position must come from the same arithmetic, whatever else its shader computes.

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <sstream>

#include "spvfold/spvfold.h"
#include "support/spirv.h"

namespace spvfold::test {
namespace {

// Spells a lane as the arithmetic that makes it, looking through moves and phis.
class Formulas {
 public:
  explicit Formulas(const Words& module) {
    std::istringstream text(Disassemble(module));
    for (std::string line; std::getline(text, line);) {
      std::istringstream fields(line);
      std::vector<std::string> words{std::istream_iterator<std::string>(fields), {}};
      if (words.size() > 3 && words[1] == "=")
        definitions_[words[0]].assign(words.begin() + 2, words.end());
      if (words.size() == 3 && words[0] == "OpStore" && words[1] == "%position")
        position_ = words[2];
    }
  }

  std::string Position() { return Lane(position_, 0); }

 private:
  int Width(const std::string& id) {
    const std::string& type = definitions_.at(id)[1];
    return type[1] == 'v' ? type[2] - '0' : 1;
  }

  std::string Among(std::span<const std::string> parts, int lane) {
    for (; lane >= Width(parts[0]); parts = parts.subspan(1)) lane -= Width(parts[0]);
    return Lane(parts[0], lane);
  }

  // Empty for a phi that is being looked through already.
  std::string Lane(const std::string& id, int lane) {
    const std::vector<std::string>& words = definitions_.at(id);
    const std::string& op = words[0];
    const std::span operands = std::span(words).subspan(2);
    if (op == "OpConstant") return operands[0];
    if (op == "OpLoad" || op == "OpAccessChain")
      return Lane(operands[0], op == "OpLoad" ? lane : std::stoi(Lane(operands[1], 0)));
    if (op == "OpVariable") return id + "." + std::to_string(lane);
    if (op == "OpCompositeExtract") return Lane(operands[0], std::stoi(operands[1]));
    if (op == "OpCompositeConstruct" || op == "OpConstantComposite") return Among(operands, lane);
    if (op == "OpVectorShuffle") return Among(operands, std::stoi(operands[2 + lane]));
    if (op == "OpCompositeInsert")
      return std::stoi(operands[2]) == lane ? Lane(operands[0], 0) : Lane(operands[1], lane);
    if (op == "OpPhi" || op == "OpSelect") return Joined(id, lane, operands, op == "OpPhi");
    std::string formula = op == "OpExtInst" ? operands[1] : op;
    for (const std::string& operand : operands.subspan(op == "OpExtInst" ? 2 : 0)) {
      arguments_.push_back(Lane(operand, Width(operand) == 1 ? 0 : lane));
    }
    const auto first =
        arguments_.end() - (op == "OpExtInst" ? operands.size() - 2 : operands.size());
    if (op == "OpFAdd" || op == "OpFMul") std::sort(first, arguments_.end());
    for (auto argument = first; argument != arguments_.end(); ++argument)
      formula += "(" + *argument + ")";
    arguments_.erase(first, arguments_.end());
    return formula;
  }

  std::string Joined(const std::string& id, int lane, std::span<const std::string> operands,
                     bool phi) {
    if (!open_.insert(id).second) return "";
    std::set<std::string> formulas;
    for (size_t i = phi ? 0 : 1; i < operands.size(); i += phi ? 2 : 1)
      formulas.insert(Lane(operands[i], lane));
    open_.erase(id);
    std::string all;
    for (const std::string& formula : formulas) all += formula;
    return all;
  }

  std::map<std::string, std::vector<std::string>> definitions_;
  std::set<std::string> open_;
  std::vector<std::string> arguments_;
  std::string position_;
};

// The position is made from the x lanes alone, and the other code changes only y lanes.
std::string Shader(uint32_t seed, bool with_other_code) {
  std::mt19937 random(seed);
  const auto pick = [&](std::initializer_list<std::string> options) {
    return options.begin()[random() % options.size()];
  };
  const auto formula = [&](const std::string& x, const std::string& y) {
    return pick({"sin(" + x + ")", x + " * 0.3 + " + y, x + " / " + y, x + " / 4.0",
                 "mix(" + x + ", " + y + ", 0.9)", "scale(" + x + ") * 1.1"});
  };
  std::string body;
  for (int i = 0; i < 6; ++i) {
    const std::string x = pick({"a.x", "b.x", "p.x"});
    const std::string y = pick({"a.x", "b.x", "0.7", "1.3"});
    const std::string value = formula(x, y);
    const std::string target = pick({"a", "b"});
    const std::string change = pick({"a", "b"});
    const std::string other = change + ".y += " + pick({value, "p.z", "scale(p.y)"}) + ";";
    const std::string beside = pick(
        {other, "if (p.w > 0.0) " + other, "for (int i = 0; i < int(p.w); ++i) " + other,
         "for (int i = 0; i < 3; ++i) " + other, "switch (int(p.w)) { case 1: " + other + " }"});
    body.append(with_other_code ? beside : "").append(target + ".x = ").append(value + ";\n");
  }
  return R"(#version 450
    layout(location = 0) in vec4 p;
    layout(location = 0) invariant out float position;
    layout(location = 1) out float other;
    float scale(float x) { return x * 1.7; }
    void main() { vec2 a = vec2(0.11, 0.0), b = vec2(0.23, 0.5);
    )" + body +
         "position = a.x + b.x; other = a.y * b.y; }";
}

TEST(Invariance, OtherCodeNeverChangesThePosition) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    const auto position = [&](bool with_other_code) {
      const Words output = Fold(CompileGlsl(Shader(seed, with_other_code), Stage::kVertex)).words;
      EXPECT_EQ(Validate(output), "");
      return Formulas(output).Position();
    };
    ASSERT_EQ(position(false), position(true)) << Shader(seed, true);
  }
}

}  // namespace
}  // namespace spvfold::test
