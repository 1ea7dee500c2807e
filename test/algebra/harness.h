// Folds small GLSL shaders, checks the result by running both, and counts what is left.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "spvfold/spvfold.h"
#include "support/spirv.h"

namespace spvfold::test {

// A compute shader around the statements of main(). It reads `vec4 a[]` and `mat4 m[]`, writes
// `vec4 o[]`, and has the constants and quaternion functions of harness.cpp.
Words Shader(std::string_view statements);

// Reports a failure unless the result is valid and computes the same as the input.
Words FoldChecked(const Words& module, const Options& options = {}, double tolerance = 1e-4);

// With every rule of the algebra turned off.
Options WithoutAlgebra();

struct Counts {
  int operations = 0;  // Of floats, as a scalar machine would do them.
  int arithmetic = 0;  // The instructions that do those.
};

// From the disassembly, so that it owes nothing to the cost model under test.
Counts Count(const Words& module);

// Statements, and the most that may be left of them.
struct FormCase {
  const char* name;
  int operations;
  int arithmetic;  // Instructions.
  const char* statements;
  double tolerance = 1e-4;
};

class FormTest : public testing::TestWithParam<FormCase> {};

// Names a parameterised test by its case.
struct CaseName {
  template <typename Info>
  std::string operator()(const Info& info) const {
    return info.param.name;
  }
};

}  // namespace spvfold::test
