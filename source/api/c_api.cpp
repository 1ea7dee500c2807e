#include <algorithm>
#include <exception>

#include "api/guarded.h"
#include "bake/variants.h"
#include "spvfold/spvfold.h"
#include "spvfold/spvfold_c.h"

struct spvfold_options {
  spvfold::Options value;
  spvfold::CompareOptions compare;
  spvfold::Variants variants;
  std::vector<spvfold::Diagnostic> errors;  // Of the setters.
  bool out_of_memory = false;
};

struct spvfold_comparison {
  spvfold::Comparison value;
};

struct spvfold_module {
  spvfold::PreparedModule value;
  std::string error;
};

struct spvfold_preshader {
  spvfold::Preshader value;
  std::string error;
};

struct spvfold_result {
  spvfold::Result value;
};

struct spvfold_variants {
  std::vector<spvfold::VariantsResult::Variant> list;
  std::vector<spvfold_result> results;
  std::string error;
};

struct spvfold_rule_set {
  spvfold::RuleSet value;
  std::string error;
};

struct spvfold_rules {
  std::vector<spvfold::RuleInfo> value;
};

namespace {

using spvfold::api::kOutOfMemory;

static_assert(SPVFOLD_REPORT_TEXT == static_cast<int>(spvfold::ReportFormat::kText));
static_assert(SPVFOLD_REPORT_JSON == static_cast<int>(spvfold::ReportFormat::kJson));
static_assert(SPVFOLD_CONSTANT_PUSH == static_cast<int>(spvfold::ConstantKind::kPushConstant));
static_assert(SPVFOLD_CONSTANT_UNIFORM == static_cast<int>(spvfold::ConstantKind::kUniform));

// What `make` returns, or null or false if it runs out of memory.
template <typename Make>
auto Guarded(const Make& make) noexcept -> decltype(make()) {
#if defined(__cpp_exceptions)
  try {
    return make();
  } catch (const std::exception&) {
    return {};
  }
#else
  return make();
#endif
}

template <typename Change>
void Set(spvfold_options* options, bool valid, const Change& change) {
  options->out_of_memory |= !Guarded([&] {
    if (valid) {
      change(options->value);
    } else {
      options->errors.push_back(
          {spvfold::Severity::kError, "an option was set to NULL or out of range"});
    }
    return true;
  });
}

template <typename Run>
spvfold_result* RunWith(const spvfold_options* options, const Run& run) {
  if (options != nullptr && options->out_of_memory) return nullptr;
  return Guarded([&] {
    if (options == nullptr) return new spvfold_result{run(spvfold::Options())};
    if (options->errors.empty()) return new spvfold_result{run(options->value)};
    return new spvfold_result{{.diagnostics = options->errors}};
  });
}

// False if one of them could not be made.
bool Unwrap(const spvfold_module* const* given, size_t count,
            std::vector<spvfold::PreparedModule>& modules) {
  for (const spvfold_module* module : std::span(given, count)) {
    if (module != nullptr) modules.push_back(module->value);
  }
  return modules.size() == count;
}

spvfold::ForEach Spread(spvfold_for_each for_each, void* user) {
  using Work = std::function<void(size_t)>;
  if (for_each == nullptr) return nullptr;
  return [=](size_t count, const Work& work) {
    for_each(
        user, count, [](const void* task, size_t i) { (*static_cast<const Work*>(task))(i); },
        &work);
  };
}

// `fold` gives nothing if a module could not be made.
template <typename Fold>
spvfold_variants* FoldSet(const spvfold_options* options, const Fold& fold) {
  return Guarded([&]() -> spvfold_variants* {
    const spvfold_options given = options != nullptr ? *options : spvfold_options{};
    std::optional all = spvfold::VariantsResult{.diagnostics = given.errors};
    if (given.errors.empty() && !given.out_of_memory) all = fold(given);
    if (given.out_of_memory || !all) return nullptr;
    spvfold_variants made{std::move(all->variants)};
    for (spvfold::Result& result : all->results) made.results.push_back({std::move(result)});
    for (const spvfold::Diagnostic& error : all->diagnostics)
      made.error += (made.error.empty() ? "" : "\n") + error.message;
    return new spvfold_variants(std::move(made));
  });
}

const char* OrEmpty(const char* text) { return text == nullptr ? "" : text; }

std::span<const uint32_t> Words(const uint32_t* words, size_t count) {
  return {words, words == nullptr ? 0 : count};
}

}  // namespace

spvfold_options* spvfold_options_create() {
  return Guarded([] { return new spvfold_options; });
}

void spvfold_options_destroy(spvfold_options* options) { delete options; }

void spvfold_options_set_float_mode(spvfold_options* options, spvfold_float_mode mode) {
  const bool exact = mode == SPVFOLD_FLOAT_MODE_EXACT;
  Set(options, exact || mode == SPVFOLD_FLOAT_MODE_MODULE, [&](auto& value) {
    value.float_mode = exact ? spvfold::FloatMode::kExact : spvfold::FloatMode::kModule;
  });
}

void spvfold_options_set_effort(spvfold_options* options, spvfold_effort effort) {
  Set(options, effort <= SPVFOLD_EFFORT_QUICK,
      [&](auto& value) { value.effort = static_cast<spvfold::Effort>(effort); });
}

void spvfold_options_disable_rule(spvfold_options* options, const char* name) {
  Set(options, name != nullptr, [&](auto& value) { value.disabled_rules.emplace_back(name); });
}

void spvfold_options_set_cpu_path(spvfold_options* options, const char* name) {
  Set(options, name != nullptr, [&](auto& value) { value.cpu_path = name; });
}

void spvfold_options_set_value(spvfold_options* options, const char* name, const char* value) {
  Set(options, name != nullptr && value != nullptr, [&](auto& all) {
    all.values.push_back({name, value});
  });
}

void spvfold_options_parse_values(spvfold_options* options, const char* json,
                                  const char* file_name) {
  Set(options, json != nullptr, [&](auto& value) {
    spvfold::Result result = spvfold::ParseValues(json, OrEmpty(file_name), value.values);
    if (result.ok) return;
    options->out_of_memory |= result.diagnostics.empty();
    options->errors.insert(options->errors.end(), result.diagnostics.begin(),
                           result.diagnostics.end());
  });
}

void spvfold_options_set_ignore_unknown_names(spvfold_options* options, bool ignore) {
  options->value.ignore_unknown_names = ignore;
}

void spvfold_options_set_freeze_spec_constants(spvfold_options* options, bool freeze) {
  options->value.freeze_spec_constants = freeze;
}

void spvfold_options_set_remove_unused_resources(spvfold_options* options, bool remove) {
  options->value.remove_unused_resources = remove;
}

void spvfold_options_set_report(spvfold_options* options, spvfold_report_format format,
                                const char* name) {
  Set(options, format <= SPVFOLD_REPORT_JSON, [&](auto& value) {
    value.report = static_cast<spvfold::ReportFormat>(format);
    value.report_name = OrEmpty(name);
  });
}

void spvfold_options_set_preshader(spvfold_options* options, uint32_t max_size, const char* name) {
  Set(options, true, [&](auto& value) {
    value.preshader.enabled = true;
    value.preshader.max_size = max_size;
    value.preshader.name = OrEmpty(name);
  });
}

void spvfold_options_set_preshader_binding(spvfold_options* options, uint32_t set,
                                           uint32_t binding) {
  options->value.preshader.binding = {set, binding};
  options->value.preshader.into = spvfold::PreshaderTarget::kOwnBlock;
}

void spvfold_options_set_preshader_into_block(spvfold_options* options, uint32_t set,
                                              uint32_t binding, uint32_t offset) {
  options->value.preshader.binding = {set, binding};
  options->value.preshader.into = spvfold::PreshaderTarget::kUniformBlock;
  options->value.preshader.offset = offset;
}

void spvfold_options_set_preshader_into_push(spvfold_options* options, uint32_t max_size,
                                             uint32_t offset) {
  options->value.preshader.into = spvfold::PreshaderTarget::kPushConstants;
  options->value.preshader.max_push_size = max_size;
  options->value.preshader.offset = offset;
}

void spvfold_options_add_preshader_source(spvfold_options* options, const char* block) {
  Set(options, block != nullptr, [&](auto& value) { value.preshader.from.emplace_back(block); });
}

spvfold_result* spvfold_fold(const uint32_t* words, size_t word_count,
                             const spvfold_options* options) {
  return RunWith(options,
                 [&](const auto& value) { return spvfold::Fold(Words(words, word_count), value); });
}

void spvfold_result_destroy(spvfold_result* result) { delete result; }

bool spvfold_result_ok(const spvfold_result* result) {
  return result != nullptr && result->value.ok;
}

const uint32_t* spvfold_result_words(const spvfold_result* result, size_t* word_count) {
  *word_count = spvfold_result_ok(result) ? result->value.words.size() : 0;
  return *word_count == 0 ? nullptr : result->value.words.data();
}

const char* spvfold_result_diagnostic(const spvfold_result* result, size_t index,
                                      spvfold_severity* severity) {
  if (index >= (result == nullptr ? 1 : result->value.diagnostics.size())) return nullptr;
  const spvfold::Diagnostic* found = result ? &result->value.diagnostics[index] : nullptr;
  const bool is_warning = found != nullptr && found->severity == spvfold::Severity::kWarning;
  if (severity != nullptr)
    *severity = is_warning ? SPVFOLD_SEVERITY_WARNING : SPVFOLD_SEVERITY_ERROR;
  return found == nullptr ? kOutOfMemory : found->message.c_str();
}

const char* spvfold_result_report(const spvfold_result* result) {
  return result == nullptr ? "" : result->value.report.c_str();
}

const uint32_t* spvfold_result_preshader(const spvfold_result* result, size_t* word_count) {
  *word_count = spvfold_result_ok(result) ? result->value.preshader.size() : 0;
  return *word_count == 0 ? nullptr : result->value.preshader.data();
}

const char* spvfold_result_preshader_header(const spvfold_result* result) {
  return result == nullptr ? "" : result->value.preshader_header.c_str();
}

const char* spvfold_result_reads(const spvfold_result* result) {
  return result == nullptr ? "" : result->value.reads.c_str();
}

spvfold_module* spvfold_prepare(const uint32_t* words, size_t word_count) {
  return Guarded([&] {
    const spvfold::PreparedModule prepared(Words(words, word_count));
    return new spvfold_module{prepared, std::string(prepared.error())};
  });
}

void spvfold_module_destroy(spvfold_module* module) { delete module; }

const char* spvfold_module_error(const spvfold_module* module) {
  if (module == nullptr) return kOutOfMemory;
  return module->error.empty() ? nullptr : module->error.c_str();
}

spvfold_result* spvfold_module_fold(const spvfold_module* module, const spvfold_options* options,
                                    const spvfold_specialization* specialization) {
  if (module == nullptr) return nullptr;
  const spvfold_specialization given = specialization ? *specialization : spvfold_specialization{};
  return RunWith(options, [&](const auto& value) {
    return module->value.Fold(value,
                              {given.entry_count, given.entries, given.data_size, given.data});
  });
}

bool spvfold_link(const spvfold_module* const* stages, size_t stage_count,
                  const spvfold_options* options, spvfold_result** results) {
  std::optional<spvfold::LinkResult> linked;
  const auto link = [&](const spvfold::Options& value) {
    std::vector<spvfold::PreparedModule> modules;
    if (!Unwrap(stages, stage_count, modules))
      return spvfold::LinkResult{.diagnostics = {{spvfold::Severity::kError, kOutOfMemory}}};
    return spvfold::Link(modules, value);
  };
  for (size_t i = 0; i < stage_count; ++i) {
    results[i] = RunWith(options, [&](const auto& value) {
      if (!linked) linked = link(value);
      spvfold::Result result = linked->ok ? std::move(linked->stages[i]) : spvfold::Result{};
      result.diagnostics.insert(result.diagnostics.end(), linked->diagnostics.begin(),
                                linked->diagnostics.end());
      return result;
    });
  }
  return stage_count != 0 && std::all_of(results, results + stage_count, spvfold_result_ok);
}

void spvfold_options_vary(spvfold_options* options, const char* name, const char* values) {
  Set(options, name != nullptr && values != nullptr, [&](auto&) {
    options->variants.axes.push_back({name, values});
  });
}

void spvfold_options_parse_variants(spvfold_options* options, const char* json,
                                    const char* file_name) {
  Set(options, json != nullptr, [&](auto&) {
    const spvfold::Status status =
        spvfold::bake::ParseVariantsFile(json, OrEmpty(file_name), options->variants.listed);
    if (!status.ok()) options->errors.push_back({spvfold::Severity::kError, status.message()});
  });
}

spvfold_variants* spvfold_fold_variants(const spvfold_module* const* stages, size_t stage_count,
                                        const spvfold_options* options, spvfold_for_each for_each,
                                        void* user) {
  return FoldSet(
      options, [&](const spvfold_options& given) -> std::optional<spvfold::VariantsResult> {
        std::vector<spvfold::PreparedModule> modules;
        if (!Unwrap(stages, stage_count, modules)) return std::nullopt;
        return FoldVariants(modules, given.variants, given.value, Spread(for_each, user));
      });
}

spvfold_variants* spvfold_fold_pipelines(const char* json, const char* file_name,
                                         spvfold_load_module load, const spvfold_options* options,
                                         spvfold_for_each for_each, void* user) {
  const auto take = [&](const std::string& file) {
    const std::unique_ptr<spvfold_module> module(load != nullptr ? load(user, file.c_str())
                                                                 : nullptr);
    return module ? std::optional(module->value) : std::nullopt;
  };
  return FoldSet(options, [&](const spvfold_options& given) {
    return spvfold::FoldPipelines(OrEmpty(json), OrEmpty(file_name), take, given.value,
                                  Spread(for_each, user));
  });
}

void spvfold_variants_destroy(spvfold_variants* variants) { delete variants; }

const char* spvfold_variants_pipeline(const spvfold_variants* variants, size_t index) {
  return spvfold_variants_values(variants, index) != nullptr
             ? variants->list[index].pipeline.c_str()
             : nullptr;
}

const char* spvfold_variants_error(const spvfold_variants* variants) {
  if (variants == nullptr) return kOutOfMemory;
  return variants->error.empty() ? nullptr : variants->error.c_str();
}

const char* spvfold_variants_values(const spvfold_variants* variants, size_t index) {
  return variants != nullptr && index < variants->list.size() ? variants->list[index].values.c_str()
                                                              : nullptr;
}

const spvfold_result* spvfold_variants_result(const spvfold_variants* variants, size_t index,
                                              size_t stage) {
  if (spvfold_variants_values(variants, index) == nullptr) return nullptr;
  const std::vector<size_t>& own = variants->list[index].results;
  return stage < own.size() ? &variants->results[own[stage]] : nullptr;
}

bool spvfold_module_constant(const spvfold_module* module, size_t index,
                             spvfold_constant* constant) {
  if (module == nullptr || index >= module->value.constants().size()) return false;
  const spvfold::ConstantInfo& info = module->value.constants()[index];
  *constant = {static_cast<spvfold_constant_kind>(info.kind), info.name.c_str(),
               info.number.c_str(), info.type.c_str(), info.default_value.c_str()};
  return true;
}

spvfold_preshader* spvfold_preshader_load(const uint32_t* words, size_t word_count) {
  return Guarded([&] {
    const spvfold::Preshader preshader(Words(words, word_count));
    return new spvfold_preshader{preshader, std::string(preshader.error())};
  });
}

void spvfold_preshader_destroy(spvfold_preshader* preshader) { delete preshader; }

const char* spvfold_preshader_error(const spvfold_preshader* preshader) {
  if (preshader == nullptr) return kOutOfMemory;
  return preshader->error.empty() ? nullptr : preshader->error.c_str();
}

spvfold_block spvfold_preshader_result(const spvfold_preshader* preshader) {
  if (preshader == nullptr) return {.name = ""};
  const auto [set, binding] = preshader->value.binding();
  return {preshader->value.in_push_constants(), set, binding, preshader->value.size(), ""};
}

uint32_t spvfold_preshader_offset(const spvfold_preshader* preshader) {
  return preshader != nullptr ? preshader->value.offset() : 0;
}

bool spvfold_preshader_source(const spvfold_preshader* preshader, size_t index,
                              spvfold_block* source) {
  if (preshader == nullptr || index >= preshader->value.sources().size()) return false;
  const auto& [push_constants, binding, size, name] = preshader->value.sources()[index];
  *source = {push_constants, binding.set, binding.binding, size, name.c_str()};
  return true;
}

bool spvfold_preshader_run(const spvfold_preshader* preshader, const spvfold_bytes* sources,
                           size_t source_count, void* result, size_t result_size) {
  return preshader != nullptr && Guarded([&] {
           thread_local std::vector<std::span<const std::byte>> blocks;
           blocks.clear();
           for (const auto& [data, size] : std::span(sources, source_count))
             blocks.emplace_back(static_cast<const std::byte*>(data), size);
           return preshader->value.Run(blocks, {static_cast<std::byte*>(result), result_size});
         });
}

void spvfold_options_set_compare_tolerance(spvfold_options* options, double relative,
                                           double absolute) {
  options->compare.relative_tolerance = relative;
  options->compare.absolute_tolerance = absolute;
}

void spvfold_options_set_compare_trials(spvfold_options* options, uint64_t seed,
                                        uint32_t invocations, uint64_t step_budget) {
  options->compare.seed = seed;
  options->compare.invocations = invocations;
  options->compare.step_budget = step_budget;
}

void spvfold_options_set_compare_preshader(spvfold_options* options, const uint32_t* words,
                                           size_t word_count) {
  const std::span<const uint32_t> given = Words(words, word_count);
  Set(options, true, [&](auto&) { options->compare.preshader.assign(given.begin(), given.end()); });
}

spvfold_comparison* spvfold_compare(const uint32_t* first, size_t first_count,
                                    const uint32_t* second, size_t second_count,
                                    const spvfold_options* options) {
  if (options != nullptr && options->out_of_memory) return nullptr;
  return Guarded([&] {
    const spvfold_options given = options != nullptr ? *options : spvfold_options{};
    if (!given.errors.empty())
      return new spvfold_comparison{{.text = "not verified: " + given.errors[0].message + "\n"}};
    spvfold::CompareOptions compare = given.compare;
    compare.values = given.value.values;
    return new spvfold_comparison{
        spvfold::Compare(Words(first, first_count), Words(second, second_count), compare)};
  });
}

void spvfold_comparison_destroy(spvfold_comparison* comparison) { delete comparison; }

spvfold_verdict spvfold_comparison_verdict(const spvfold_comparison* comparison) {
  return comparison == nullptr ? SPVFOLD_VERDICT_NOT_VERIFIED
                               : static_cast<spvfold_verdict>(comparison->value.verdict);
}

const char* spvfold_comparison_text(const spvfold_comparison* comparison) {
  return comparison == nullptr || comparison->value.text.empty() ? kOutOfMemory
                                                                 : comparison->value.text.c_str();
}

spvfold_rule_set* spvfold_rule_set_load(const char* text, const char* file_name,
                                        const spvfold_rule_set* earlier) {
  return Guarded([&] {
    const spvfold::RuleSet set(OrEmpty(text), OrEmpty(file_name),
                               earlier != nullptr ? earlier->value : spvfold::RuleSet());
    return new spvfold_rule_set{set, std::string(set.error())};
  });
}

void spvfold_rule_set_destroy(spvfold_rule_set* set) { delete set; }

const char* spvfold_rule_set_error(const spvfold_rule_set* set) {
  if (set == nullptr) return kOutOfMemory;
  return set->error.empty() ? nullptr : set->error.c_str();
}

void spvfold_options_set_rules(spvfold_options* options, const spvfold_rule_set* set) {
  Set(options, set != nullptr, [&](auto& value) { value.rules = set->value; });
}

spvfold_rules* spvfold_rule_set_list(const spvfold_rule_set* set) {
  return set == nullptr ? nullptr
                        : Guarded([&] { return new spvfold_rules{ListRules(set->value)}; });
}

spvfold_rules* spvfold_list_rules() {
  return Guarded([] { return new spvfold_rules{spvfold::ListRules()}; });
}

void spvfold_rules_destroy(spvfold_rules* rules) { delete rules; }

bool spvfold_rules_get(const spvfold_rules* rules, size_t index, spvfold_rule* rule) {
  if (rules == nullptr || index >= rules->value.size()) return false;
  const spvfold::RuleInfo& info = rules->value[index];
  *rule = {info.name.c_str(), info.instructions.c_str(), info.needs.c_str(), info.summary.c_str()};
  return true;
}
