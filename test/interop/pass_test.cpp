#include "spvfold/pass.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "interop/fold_pass.h"
#include "source/opt/build_module.h"
#include "support/spirv.h"

namespace spvfold::test {
namespace {

using spvtools::opt::Pass;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr spv_target_env kEnv = SPV_ENV_VULKAN_1_1;

// The stock passes cannot take the branch until the matrices and the sine have been folded.
constexpr char kShader[] = R"(#version 450
  layout(constant_id = 7) const int kUnused = 1;
  layout(binding = 0) buffer Data { vec2 values[]; };
  layout(binding = 3) uniform sampler2D unused;
  mat2 rotation(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); }
  void main() {
    mat2 m = rotation(radians(10.0)) * rotation(radians(20.0));
    for (int i = 0; i < values.length(); ++i) {
      if (determinant(m) > 0.5) values[i] = m * values[i]; else values[i] = tanh(values[i]);
    }
  })";

class PassTest : public testing::Test {
 protected:
  PassTest() {
    optimizer_.SetValidateAfterAll(true);
    optimizer_.SetMessageConsumer(
        [this](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
          messages_ += std::string(level == SPV_MSG_ERROR ? "error: " : "other: ") + text;
        });
  }

  // The result as text; empty if the optimizer failed.
  std::string Run(const Words& in) {
    Words out;
    return optimizer_.Run(in.data(), in.size(), &out, options_) ? Disassemble(out) : "";
  }

  spvtools::Optimizer optimizer_{kEnv};
  spvtools::OptimizerOptions options_;
  std::string messages_;
};

TEST_F(PassTest, FoldsBetweenTwoRunsOfThePerformancePasses) {
  const Words in = CompileGlsl(kShader);
  ASSERT_THAT(Disassemble(SpirvOpt(in, {"-O", "-O"})), HasSubstr("Tanh"));
  optimizer_.RegisterPerformancePasses().RegisterPass(CreateFoldPass()).RegisterPerformancePasses();
  EXPECT_THAT(Run(in), AllOf(HasSubstr("0.866025"), HasSubstr("OpLoopMerge"),
                             Not(HasSubstr("OpMatrixTimesMatrix")), Not(HasSubstr("Tanh"))));
  EXPECT_EQ(messages_, "");
}

TEST_F(PassTest, AloneItGivesWhatTheLibraryGives) {
  const Words in = CompileGlsl(kShader);
  optimizer_.RegisterPass(CreateFoldPass());
  EXPECT_EQ(Run(in), Disassemble(Fold(in).words));
}

TEST_F(PassTest, WorksAfterEveryStockPass) {
  spvtools::Optimizer recipe(kEnv);
  recipe.RegisterPerformancePasses();
  for (const std::string name : recipe.GetPassNames()) {
    // A few passes go by another name on the command line.
    if (spvtools::Optimizer(kEnv).RegisterPassFromFlag("--" + name)) {
      optimizer_.RegisterPassFromFlag("--" + name);
      optimizer_.RegisterPass(CreateFoldPass());
    }
  }
  ASSERT_GT(optimizer_.GetPassNames().size(), 60u);
  EXPECT_THAT(Run(CompileGlsl(kShader)), HasSubstr("0.866025"));
  EXPECT_EQ(messages_, "");
}

TEST_F(PassTest, LaterPassesKeepTheOptimizersOptions) {
  options_.set_preserve_bindings(true);
  options_.set_preserve_spec_constants(true);
  optimizer_.RegisterPass(CreateFoldPass()).RegisterPerformancePasses();
  EXPECT_THAT(Run(CompileGlsl(kShader)), AllOf(HasSubstr("Binding 3"), HasSubstr("SpecId 7")));
}

TEST_F(PassTest, ErrorsReachTheConsumerAndFailTheRun) {
  optimizer_.RegisterPass(CreateFoldPass({.cpu_path = "abacus"}));
  EXPECT_EQ(Run(CompileGlsl(kShader)), "");
  EXPECT_THAT(messages_, AllOf(HasSubstr("error: "), HasSubstr("abacus")));
}

TEST_F(PassTest, HandsBackAPreshader) {
  const Words in = CompileGlsl(R"(#version 450
    layout(binding = 0) uniform U { float time; };
    layout(binding = 1) buffer B { float x; };
    void main() { x *= sin(time) * cos(time); })");
  Result result;
  optimizer_.RegisterPass(CreateFoldPass({.preshader = {.enabled = true}}, result));
  EXPECT_THAT(Run(in), Not(HasSubstr("Sin")));
  EXPECT_EQ(Preshader(result.preshader).size(), 4);
}

TEST_F(PassTest, TheReportReachesTheConsumer) {
  optimizer_.RegisterPass(CreateFoldPass({.report = ReportFormat::kJson}));
  EXPECT_NE(Run(CompileGlsl(kShader)), "");
  EXPECT_THAT(messages_, testing::StartsWith("other: {"));
}

TEST_F(PassTest, ReportsWhetherItChangedTheModule) {
  const Words in = CompileGlsl(kShader);
  const auto context = spvtools::BuildModule(kEnv, optimizer_.consumer(), in.data(), in.size());
  const auto words = [&] {
    Words out;
    context->module()->ToBinary(&out, false);
    return out;
  };
  EXPECT_EQ(interop::FoldPass({}).Run(context.get()), Pass::Status::SuccessWithChange);
  const Words folded = words();
  EXPECT_NE(folded, in);
  EXPECT_EQ(interop::FoldPass({}).Run(context.get()), Pass::Status::SuccessWithoutChange);
  EXPECT_EQ(words(), folded);
}

}  // namespace
}  // namespace spvfold::test
