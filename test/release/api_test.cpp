// Code written against the latest release still compiles, links and means the same.

#include <gtest/gtest.h>

#include <cstddef>

#include "spvfold/spvfold.h"
#include "spvfold/spvfold_c.h"

namespace spvfold {
namespace {

using Words = std::span<const uint32_t>;

// Each member follows the one before it with nothing between, so new ones can only come last.
template <typename Struct, typename... Member>
bool StartsWith(Member Struct::*... members) {
  const Struct object{};
  size_t end = 0;
  const auto follows = [&]<typename T>(const T& member) {
    const size_t offset = (end + alignof(T) - 1) / alignof(T) * alignof(T);
    end = offset + sizeof(T);  // NOLINT(bugprone-sizeof-expression): members may be pointers.
    return reinterpret_cast<const char*>(&object) + offset == static_cast<const void*>(&member);
  };
  return (follows(object.*members) && ...);
}

template <auto... values>
constexpr bool CountFromZero() {
  int next = 0;
  return ((static_cast<int>(values) == next++) && ...);
}

static_assert(CountFromZero<FloatMode::kModule, FloatMode::kExact>());
static_assert(CountFromZero<ReportFormat::kNone, ReportFormat::kText, ReportFormat::kJson>());
static_assert(CountFromZero<Severity::kWarning, Severity::kError>());
static_assert(CountFromZero<ConstantKind::kSpecialization, ConstantKind::kPushConstant,
                            ConstantKind::kUniform>());
static_assert(CountFromZero<Effort::kFull, Effort::kQuick>());
static_assert(CountFromZero<Verdict::kSame, Verdict::kDifferent, Verdict::kNotVerified>());
static_assert(CountFromZero<SPVFOLD_EFFORT_FULL, SPVFOLD_EFFORT_QUICK>());
static_assert(
    CountFromZero<SPVFOLD_VERDICT_SAME, SPVFOLD_VERDICT_DIFFERENT, SPVFOLD_VERDICT_NOT_VERIFIED>());
static_assert(CountFromZero<SPVFOLD_FLOAT_MODE_MODULE, SPVFOLD_FLOAT_MODE_EXACT>());
static_assert(CountFromZero<SPVFOLD_REPORT_NONE, SPVFOLD_REPORT_TEXT, SPVFOLD_REPORT_JSON>());
static_assert(CountFromZero<SPVFOLD_SEVERITY_WARNING, SPVFOLD_SEVERITY_ERROR>());
static_assert(CountFromZero<SPVFOLD_CONSTANT_SPECIALIZATION, SPVFOLD_CONSTANT_PUSH,
                            SPVFOLD_CONSTANT_UNIFORM>());

TEST(Release, CppMembersKeepTheirOrder) {
  EXPECT_TRUE(StartsWith(&NamedValue::name, &NamedValue::value, &NamedValue::origin));
  EXPECT_TRUE(StartsWith(&Options::float_mode, &Options::disabled_rules, &Options::cpu_path,
                         &Options::values, &Options::ignore_unknown_names,
                         &Options::freeze_spec_constants, &Options::report, &Options::report_name,
                         &Options::preshader, &Options::remove_unused_resources, &Options::effort));
  EXPECT_TRUE(StartsWith(&DescriptorBinding::set, &DescriptorBinding::binding));
  EXPECT_TRUE(StartsWith(&PreshaderOptions::enabled, &PreshaderOptions::binding,
                         &PreshaderOptions::max_size, &PreshaderOptions::name));
  EXPECT_TRUE(StartsWith(&PreshaderSource::push_constants, &PreshaderSource::binding,
                         &PreshaderSource::size, &PreshaderSource::name));
  EXPECT_TRUE(StartsWith(&LinkResult::ok, &LinkResult::stages, &LinkResult::diagnostics));
  EXPECT_TRUE(StartsWith(&CompareOptions::relative_tolerance, &CompareOptions::absolute_tolerance,
                         &CompareOptions::seed, &CompareOptions::invocations,
                         &CompareOptions::step_budget, &CompareOptions::values,
                         &CompareOptions::preshader));
  EXPECT_TRUE(StartsWith(&Comparison::verdict, &Comparison::text));
  EXPECT_TRUE(StartsWith(&Diagnostic::severity, &Diagnostic::message));
  EXPECT_TRUE(StartsWith(&Result::ok, &Result::words, &Result::diagnostics, &Result::report,
                         &Result::preshader, &Result::preshader_header));
  EXPECT_TRUE(StartsWith(&SpecializationEntry::spec_id, &SpecializationEntry::offset,
                         &SpecializationEntry::size));
  EXPECT_TRUE(StartsWith(&Specialization::entry_count, &Specialization::entries,
                         &Specialization::data_size, &Specialization::data));
  EXPECT_TRUE(StartsWith(&ConstantInfo::kind, &ConstantInfo::name, &ConstantInfo::number,
                         &ConstantInfo::type, &ConstantInfo::default_value));
  EXPECT_TRUE(
      StartsWith(&RuleInfo::name, &RuleInfo::instructions, &RuleInfo::needs, &RuleInfo::summary));
  EXPECT_FALSE(StartsWith(&RuleInfo::name, &RuleInfo::needs));

  // A member put into padding would move no other, but it would take one of these.
  const Options options{FloatMode::kExact,    {"inline"}, "reference",
                        {{"a", "1", "here"}}, true,       true,
                        ReportFormat::kJson,  "name"};
  EXPECT_EQ(options.report_name, "name");
  EXPECT_EQ((Result{true, {7}, {{Severity::kWarning, "careful"}}, "report"}.report), "report");
}

TEST(Release, CMembersKeepTheirOrder) {
  using Entry = spvfold_specialization_entry;
  using Info = spvfold_specialization;
  using Constant = spvfold_constant;
  using Rule = spvfold_rule;
  EXPECT_TRUE(StartsWith(&Entry::spec_id, &Entry::offset, &Entry::size));
  EXPECT_TRUE(StartsWith(&Info::entry_count, &Info::entries, &Info::data_size, &Info::data));
  EXPECT_TRUE(StartsWith(&Constant::kind, &Constant::name, &Constant::number, &Constant::type,
                         &Constant::default_value));
  EXPECT_TRUE(StartsWith(&Rule::name, &Rule::instructions, &Rule::needs, &Rule::summary));
  using Block = spvfold_block;
  EXPECT_TRUE(
      StartsWith(&Block::push_constants, &Block::set, &Block::binding, &Block::size, &Block::name));
  EXPECT_TRUE(StartsWith(&spvfold_bytes::data, &spvfold_bytes::size));
  // The library fills these in the caller's memory, so they cannot grow.
  EXPECT_EQ(sizeof(Block), 16 + sizeof(void*));
  EXPECT_EQ(sizeof(Constant), 5 * sizeof(void*));
  EXPECT_EQ(sizeof(Rule), 4 * sizeof(void*));
}

TEST(Release, CppCallsAndDefaults) {
  const Options options;
  EXPECT_EQ(options.float_mode, FloatMode::kModule);
  EXPECT_EQ(options.cpu_path, "auto");
  EXPECT_EQ(options.report, ReportFormat::kNone);
  EXPECT_FALSE(options.ignore_unknown_names || options.freeze_spec_constants);

  const PreparedModule empty{Words()};
  EXPECT_EQ(Fold(Words()).diagnostics.at(0).message, empty.error());
  EXPECT_TRUE(empty.constants().empty());
  EXPECT_FALSE(Fold(Words(), options).ok || empty.Fold().ok ||
               empty.Fold(options, Specialization()).ok);
  std::vector<NamedValue> values;
  EXPECT_TRUE(ParseValues(R"({"a": 1})", "v.json", values).ok);
  EXPECT_EQ(values.at(0).value, "1");
  EXPECT_FALSE(ListRules().empty());
  EXPECT_EQ(options.preshader.max_size, 256);
  EXPECT_FALSE(Link({&empty, 1}).ok);
  EXPECT_EQ(Compare(Words(), Words()).verdict, Verdict::kNotVerified);
}

// Compiles only if the function has this type, and links only if the library exports it.
template <typename Signature>
void Has(Signature* function) {
  EXPECT_NE(function, nullptr);
}

TEST(Release, CFunctions) {
  using Text = const char*;
  Has<spvfold_options*()>(spvfold_options_create);
  Has<void(spvfold_options*)>(spvfold_options_destroy);
  Has<void(spvfold_options*, spvfold_float_mode)>(spvfold_options_set_float_mode);
  Has<void(spvfold_options*, Text)>(spvfold_options_disable_rule);
  Has<void(spvfold_options*, Text)>(spvfold_options_set_cpu_path);
  Has<void(spvfold_options*, Text, Text)>(spvfold_options_set_value);
  Has<void(spvfold_options*, Text, Text)>(spvfold_options_parse_values);
  Has<void(spvfold_options*, bool)>(spvfold_options_set_ignore_unknown_names);
  Has<void(spvfold_options*, bool)>(spvfold_options_set_freeze_spec_constants);
  Has<void(spvfold_options*, spvfold_report_format, Text)>(spvfold_options_set_report);
  Has<spvfold_result*(const uint32_t*, size_t, const spvfold_options*)>(spvfold_fold);
  Has<void(spvfold_result*)>(spvfold_result_destroy);
  Has<bool(const spvfold_result*)>(spvfold_result_ok);
  Has<const uint32_t*(const spvfold_result*, size_t*)>(spvfold_result_words);
  Has<Text(const spvfold_result*, size_t, spvfold_severity*)>(spvfold_result_diagnostic);
  Has<Text(const spvfold_result*)>(spvfold_result_report);
  Has<spvfold_module*(const uint32_t*, size_t)>(spvfold_prepare);
  Has<void(spvfold_module*)>(spvfold_module_destroy);
  Has<Text(const spvfold_module*)>(spvfold_module_error);
  Has<spvfold_result*(const spvfold_module*, const spvfold_options*,
                      const spvfold_specialization*)>(spvfold_module_fold);
  Has<bool(const spvfold_module*, size_t, spvfold_constant*)>(spvfold_module_constant);
  Has<void(spvfold_options*, spvfold_effort)>(spvfold_options_set_effort);
  Has<void(spvfold_options*, bool)>(spvfold_options_set_remove_unused_resources);
  Has<void(spvfold_options*, uint32_t, Text)>(spvfold_options_set_preshader);
  Has<void(spvfold_options*, uint32_t, uint32_t)>(spvfold_options_set_preshader_binding);
  Has<const uint32_t*(const spvfold_result*, size_t*)>(spvfold_result_preshader);
  Has<Text(const spvfold_result*)>(spvfold_result_preshader_header);
  Has<bool(const spvfold_module* const*, size_t, const spvfold_options*, spvfold_result**)>(
      spvfold_link);
  Has<spvfold_preshader*(const uint32_t*, size_t)>(spvfold_preshader_load);
  Has<void(spvfold_preshader*)>(spvfold_preshader_destroy);
  Has<Text(const spvfold_preshader*)>(spvfold_preshader_error);
  Has<spvfold_block(const spvfold_preshader*)>(spvfold_preshader_result);
  Has<bool(const spvfold_preshader*, size_t, spvfold_block*)>(spvfold_preshader_source);
  Has<bool(const spvfold_preshader*, const spvfold_bytes*, size_t, void*, size_t)>(
      spvfold_preshader_run);
  Has<void(spvfold_options*, double, double)>(spvfold_options_set_compare_tolerance);
  Has<void(spvfold_options*, uint64_t, uint32_t, uint64_t)>(spvfold_options_set_compare_trials);
  Has<void(spvfold_options*, const uint32_t*, size_t)>(spvfold_options_set_compare_preshader);
  Has<spvfold_comparison*(const uint32_t*, size_t, const uint32_t*, size_t,
                          const spvfold_options*)>(spvfold_compare);
  Has<void(spvfold_comparison*)>(spvfold_comparison_destroy);
  Has<spvfold_verdict(const spvfold_comparison*)>(spvfold_comparison_verdict);
  Has<Text(const spvfold_comparison*)>(spvfold_comparison_text);
  Has<spvfold_rules*()>(spvfold_list_rules);
  Has<void(spvfold_rules*)>(spvfold_rules_destroy);
  Has<bool(const spvfold_rules*, size_t, spvfold_rule*)>(spvfold_rules_get);
}

}  // namespace
}  // namespace spvfold
