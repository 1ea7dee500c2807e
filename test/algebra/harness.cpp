#include "algebra/harness.h"

#include <gtest/gtest.h>

#include <iterator>
#include <map>
#include <sstream>
#include <vector>

#include "verify/verify.h"

namespace spvfold::test {
namespace {

constexpr std::string_view kPrelude = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : enable
layout(binding = 0) readonly buffer Vectors { vec4 a[32]; };
layout(binding = 1) readonly buffer Matrices { mat4 m[4]; };
layout(binding = 2) writeonly buffer Results { vec4 o[16]; };

const mat3 A = mat3(0.41, 0.21, 0.02, 0.36, 0.72, 0.12, 0.18, 0.07, 0.95);
const mat3 B = mat3(1.64, -0.66, 0.01, -0.32, 1.61, -0.08, -0.24, 0.02, 0.99);
const vec4 P = vec4(0.18, 0.37, 0.55, 0.73), Q = vec4(-0.61, 0.13, 0.29, 0.71);

vec4 conj(vec4 q) { return vec4(-q.xyz, q.w); }
vec4 by_cross(vec4 p, vec4 q) {
  return vec4(p.w * q.xyz + q.w * p.xyz + cross(p.xyz, q.xyz), p.w * q.w - dot(p.xyz, q.xyz));
}
vec4 by_terms(vec4 p, vec4 q) {
  return vec4(p.w * q.x + p.x * q.w + p.y * q.z - p.z * q.y,
              p.w * q.y - p.x * q.z + p.y * q.w + p.z * q.x,
              p.w * q.z + p.x * q.y - p.y * q.x + p.z * q.w,
              p.w * q.w - p.x * q.x - p.y * q.y - p.z * q.z);
}
vec4 by_swizzles(vec4 p, vec4 q) {
  return p.w * q + p.x * q.wzyx * vec4(1, -1, 1, -1) + p.y * q.zwxy * vec4(1, 1, -1, -1) +
         p.z * q.yxwz * vec4(-1, 1, 1, -1);
}
vec4 wxyz(vec4 p, vec4 q) { return by_terms(p.yzwx, q.yzwx).wxyz; }
vec3 two_crosses(vec4 q, vec3 v) {
  vec3 t = 2.0 * cross(q.xyz, v);
  return v + q.w * t + cross(q.xyz, t);
}

struct Quat { float w; vec3 v; };
Quat quat(vec4 q) { return Quat(q.w, q.xyz); }
vec4 lanes(Quat q) { return vec4(q.v, q.w); }
Quat mul(Quat p, Quat q) {
  return Quat(p.w * q.w - dot(p.v, q.v), p.w * q.v + q.w * p.v + cross(p.v, q.v));
}
)";

using Tokens = std::vector<std::string>;

// Lines of the form "%id = Op ...", by id.
std::map<std::string, Tokens> Definitions(const Words& module) {
  std::map<std::string, Tokens> definitions;
  std::istringstream text(Disassemble(module));
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line);
    const Tokens tokens(std::istream_iterator<std::string>(words), {});
    if (tokens.size() > 3 && tokens[1] == "=") {
      definitions[tokens[0]] = Tokens(tokens.begin() + 2, tokens.end());
    }
  }
  return definitions;
}

}  // namespace

Words Shader(std::string_view statements) {
  return CompileGlsl(std::string(kPrelude) + "void main() {\n" + std::string(statements) + "\n}\n");
}

Words FoldChecked(const Words& module, const Options& options, double tolerance) {
  const Result result = Fold(module, options);
  if (!result.ok) {
    ADD_FAILURE() << result.diagnostics.front().message;
    return module;
  }
  EXPECT_EQ(Validate(result.words), "");
  const verify::Report report = verify::Compare(module, result.words,
                                                {.relative_tolerance = tolerance,
                                                 .absolute_tolerance = tolerance,
                                                 .invocations = 32,
                                                 .float_range = verify::Range<double>{-1, 1}});
  EXPECT_EQ(report.verdict, verify::Verdict::kSame)
      << Describe(report) << Disassemble(result.words);
  return result.words;
}

Options WithoutAlgebra() {
  Options options;
  for (const RuleInfo& rule : ListRules()) {
    if (rule.name.starts_with("algebra-")) options.disabled_rules.push_back(rule.name);
  }
  return options;
}

Counts Count(const Words& module) {
  const std::map<std::string, Tokens> definitions = Definitions(module);
  const auto parts = [&](const std::string& type) {
    const Tokens& tokens = definitions.at(type);
    return tokens[0] == "OpTypeFloat" ? 1 : std::stoi(tokens[2]);
  };
  const auto lanes = [&](const std::string& type) {
    const Tokens& tokens = definitions.at(type);
    return parts(type) * (tokens[0] == "OpTypeMatrix" ? parts(tokens[1]) : 1);
  };
  const std::map<std::string, int> per_lane = {
      {"OpFAdd", 1}, {"OpFSub", 1},         {"OpFMul", 1},
      {"OpFDiv", 1}, {"OpOuterProduct", 1}, {"OpVectorTimesScalar", 1},
      {"Fma", 2},    {"Cross", 3},          {"OpMatrixTimesScalar", 1},
      {"FMix", 3},   {"Reflect", 4}};
  Counts counts;
  for (const auto& [id, tokens] : definitions) {
    const bool extended = tokens[0] == "OpExtInst";
    const std::string& name = tokens[extended ? 3 : 0];
    int cost = per_lane.contains(name) ? per_lane.at(name) : extended ? 1 : 0;
    if (name == "OpDot" || name.starts_with("OpMatrixTimesV") || name.ends_with("TimesMatrix")) {
      cost = 2 * parts(definitions.at(tokens[2])[1]) - 1;
    }
    if (cost == 0) continue;
    counts.operations += cost * lanes(tokens[1]);
    ++counts.arithmetic;
  }
  return counts;
}

}  // namespace spvfold::test
