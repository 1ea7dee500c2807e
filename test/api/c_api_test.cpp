#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <thread>

#include "spvfold/spvfold.h"
#include "spvfold/spvfold_c.h"
#include "support/spirv.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr char kShader[] = R"(#version 450
  layout(binding = 0) buffer Data { float x; float y; };
  void main() { float angle = 0.5; x = y + 0.0; y = cos(angle); })";

struct Taken {
  Words words;
  std::string messages;
};

Taken Take(spvfold_result* result) {
  size_t count = 0;
  const uint32_t* words = spvfold_result_words(result, &count);
  EXPECT_EQ(spvfold_result_ok(result), words != nullptr);
  Taken taken{{words, words + count}};
  spvfold_severity severity{};
  for (size_t i = 0; const char* text = spvfold_result_diagnostic(result, i, &severity); ++i) {
    taken.messages +=
        std::string(severity == SPVFOLD_SEVERITY_ERROR ? "error: " : "warning: ") + text;
  }
  spvfold_result_destroy(result);
  return taken;
}

class CApiTest : public testing::Test {
 protected:
  ~CApiTest() override { spvfold_options_destroy(options_); }

  Taken Run() const { return Take(spvfold_fold(in_.data(), in_.size(), options_)); }

  Words in_ = CompileGlsl(kShader);
  spvfold_options* options_ = spvfold_options_create();
};

TEST_F(CApiTest, FoldsWithTheDefaults) {
  EXPECT_THAT(Disassemble(Run().words), AllOf(Not(HasSubstr("OpFAdd")), HasSubstr("0.87758")));
  EXPECT_EQ(Take(spvfold_fold(in_.data(), in_.size(), nullptr)).words, Run().words);
}

TEST_F(CApiTest, SetsTheFloatMode) {
  spvfold_options_set_float_mode(options_, SPVFOLD_FLOAT_MODE_EXACT);
  EXPECT_THAT(Disassemble(Run().words), AllOf(HasSubstr("OpFAdd"), HasSubstr("0.87758")));
}

TEST_F(CApiTest, ListsAndDisablesRules) {
  spvfold_rules* rules = spvfold_list_rules();
  spvfold_rule rule{};
  size_t count = 0;
  for (; spvfold_rules_get(rules, count, &rule); ++count) {
    spvfold_options_disable_rule(options_, rule.name);
  }
  EXPECT_EQ(count, ListRules().size());
  EXPECT_EQ(rule.summary, ListRules().back().summary);
  spvfold_rules_destroy(rules);
  EXPECT_THAT(Disassemble(Run().words), HasSubstr(" Cos "));
}

TEST_F(CApiTest, AWrongOptionFailsTheFold) {
  spvfold_options_set_cpu_path(options_, "abacus");
  EXPECT_THAT(Run().messages, AllOf(StartsWith("error: "), HasSubstr("abacus")));
  spvfold_options_set_cpu_path(options_, nullptr);
  EXPECT_THAT(Run().messages, HasSubstr("NULL"));
}

TEST_F(CApiTest, BadInputIsAnError) {
  in_.pop_back();
  EXPECT_THAT(Run().messages, StartsWith("error: "));
  EXPECT_THAT(Take(spvfold_fold(nullptr, 100, nullptr)).messages, StartsWith("error: "));
}

TEST_F(CApiTest, AnUnknownOpcodeIsAWarning) {
  in_.insert(in_.end() - 2, 1 << 16 | 0xEEEE);
  EXPECT_EQ(Run().words, in_);
  EXPECT_THAT(Run().messages, StartsWith("warning: "));
}

TEST_F(CApiTest, ANullResultIsAFailure) {
  EXPECT_EQ(Take(nullptr).messages, "error: out of memory");
}

TEST_F(CApiTest, ThreadsShareOptions) {
  std::vector<Words> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Words& result : results) threads.emplace_back([&] { result = Run().words; });
  }
  EXPECT_THAT(results, Each(Fold(in_).words));
}

}  // namespace
}  // namespace spvfold::test
