// Small shaders around a function body.
#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>

#include "support/spirv.h"
#include "verify/verify.h"

namespace spvfold::verify {

inline void PrintTo(const Report& report, std::ostream* out) { *out << Describe(report); }

MATCHER(IsSame, "") { return arg.verdict == Verdict::kSame; }
MATCHER(IsDifferent, "") { return arg.verdict == Verdict::kDifferent; }
MATCHER_P(IsNotVerified, reason, "") {
  return arg.verdict == Verdict::kNotVerified && arg.reason.find(reason) != std::string::npos;
}

inline test::Words Fragment(const std::string& body, const std::string& globals = "") {
  return test::CompileGlsl(R"(#version 450
    #extension GL_EXT_demote_to_helper_invocation : require
    layout(location = 0) in vec4 v;
    layout(location = 0) out vec4 color;
    layout(binding = 0) uniform U { mat3 m; float gain; int count; } u;
    layout(binding = 1) uniform sampler2D first;
    layout(binding = 2) uniform sampler2D second;
    )" + globals + "\nvoid main() {" +
                               body + "}",
                           test::Stage::kFragment);
}

inline test::Words Compute(const std::string& body, const std::string& globals = "") {
  return test::CompileGlsl(R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_ballot : require
    #extension GL_KHR_shader_subgroup_clustered : require
    #extension GL_KHR_shader_subgroup_quad : require
    #extension GL_KHR_shader_subgroup_shuffle : require
    #extension GL_KHR_shader_subgroup_shuffle_relative : require
    #extension GL_KHR_shader_subgroup_vote : require
    layout(binding = 0) buffer In { uint a[]; };
    layout(binding = 1) buffer Out { uint r[]; };
    layout(push_constant) uniform P { uint n; float x; } p;
    #define ID gl_LocalInvocationIndex
    )" + globals + "\nvoid main() {" +
                           body + "}");
}

}  // namespace spvfold::verify
