#include <gmock/gmock.h>
#include <gtest/gtest.h>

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
  std::string report;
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
  taken.report = spvfold_result_report(result);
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

TEST_F(CApiTest, ReportsOnlyWhenAsked) {
  EXPECT_EQ(Run().report, "");
  spvfold_options_set_report(options_, SPVFOLD_REPORT_JSON, "my shader");
  EXPECT_THAT(Run().report, AllOf(StartsWith("{"), HasSubstr("my shader")));
}

class CBakingTest : public CApiTest {
 protected:
  CBakingTest() {
    in_ = CompileGlsl(R"(#version 450
      layout(constant_id = 7) const int kCount = 2;
      layout(push_constant) uniform Push { int offset; } push;
      layout(binding = 0) buffer Data { int x; };
      void main() { x = 1000 * kCount + push.offset; })");
    module_ = spvfold_prepare(in_.data(), in_.size());
  }
  ~CBakingTest() override { spvfold_module_destroy(module_); }

  spvfold_module* module_;
};

TEST_F(CBakingTest, BakesValuesAndDefaults) {
  spvfold_options_set_value(options_, "push.offset", "34");
  spvfold_options_set_freeze_spec_constants(options_, true);
  EXPECT_THAT(Disassemble(Run().words), HasSubstr("%int_2034"));
  spvfold_options_parse_values(options_, R"({"kCount": 5})", nullptr);
  EXPECT_THAT(Disassemble(Run().words), HasSubstr("%int_5034"));
  EXPECT_EQ(Take(spvfold_module_fold(module_, options_, nullptr)).words, Run().words);
}

TEST_F(CBakingTest, UnknownNamesAreErrorsUnlessIgnored) {
  spvfold_options_set_value(options_, "kCuont", "1");
  EXPECT_THAT(Run().messages, HasSubstr("kCount"));
  spvfold_options_set_ignore_unknown_names(options_, true);
  EXPECT_THAT(Disassemble(Run().words), HasSubstr("SpecId 7"));
}

TEST_F(CBakingTest, ABrokenValuesFileFailsTheFold) {
  spvfold_options_parse_values(options_, "{\n\"kCount\" 5}", "my.json");
  EXPECT_THAT(Run().messages, StartsWith("error: my.json: line 2"));
}

TEST_F(CBakingTest, ListsConstants) {
  ASSERT_EQ(spvfold_module_error(module_), nullptr);
  std::vector<std::string> listed;
  spvfold_constant constant{};
  for (size_t i = 0; spvfold_module_constant(module_, i, &constant); ++i) {
    listed.push_back(std::to_string(constant.kind) + " " + constant.type + " " + constant.name +
                     " " + constant.number + "=" + constant.default_value);
  }
  EXPECT_THAT(listed,
              testing::UnorderedElementsAre("0 int kCount 7=2", "1 int push.offset push.0="));
}

TEST_F(CBakingTest, AModuleThatCannotBeReadSaysWhy) {
  spvfold_module* cut = spvfold_prepare(in_.data(), in_.size() - 1);
  ASSERT_NE(spvfold_module_error(cut), nullptr);
  EXPECT_THAT(Take(spvfold_module_fold(cut, nullptr, nullptr)).messages,
              HasSubstr(spvfold_module_error(cut)));
  spvfold_module_destroy(cut);
  EXPECT_STREQ(spvfold_module_error(nullptr), "out of memory");
}

TEST_F(CBakingTest, ThreadsMakeVariantsOfOneModule) {
  spvfold_options_set_value(options_, "push.offset", "34");
  std::vector<Words> results(8);
  const auto make = [&](int count) {
    const spvfold_specialization_entry entry = {7, 0, sizeof count};
    const spvfold_specialization specialization = {1, &entry, sizeof count, &count};
    results[count - 1] = Take(spvfold_module_fold(module_, options_, &specialization)).words;
  };
  {
    std::vector<std::jthread> threads(results.size());
    for (int count = 1; count <= 8; ++count) threads[count - 1] = std::jthread(make, count);
  }
  for (int count = 1; count <= 8; ++count) {
    EXPECT_THAT(Disassemble(results[count - 1]),
                HasSubstr("%int_" + std::to_string(count) + "034"));
  }
}

}  // namespace
}  // namespace spvfold::test
