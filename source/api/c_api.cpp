#include <exception>

#include "spvfold/spvfold.h"
#include "spvfold/spvfold_c.h"

struct spvfold_options {
  spvfold::Options value;
  const char* error = nullptr;  // Why a setter failed.
};

struct spvfold_result {
  spvfold::Result value;
};

struct spvfold_rules {
  std::vector<spvfold::RuleInfo> value;
};

namespace {

constexpr char kOutOfMemory[] = "out of memory";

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
void Set(spvfold_options* options, bool has_arguments, const Change& change) {
  if (!has_arguments) {
    options->error = "an option was set to NULL";
  } else if (!Guarded([&] { return change(options->value), true; })) {
    options->error = kOutOfMemory;
  }
}

template <typename Run>
spvfold_result* RunWith(const spvfold_options* options, const Run& run) {
  return Guarded([&] {
    if (options == nullptr) return new spvfold_result{run(spvfold::Options())};
    if (options->error == nullptr) return new spvfold_result{run(options->value)};
    return new spvfold_result{{.diagnostics = {{spvfold::Severity::kError, options->error}}}};
  });
}

std::span<const uint32_t> Words(const uint32_t* words, size_t count) {
  return {words, words == nullptr ? 0 : count};
}

}  // namespace

spvfold_options* spvfold_options_create() {
  return Guarded([] { return new spvfold_options; });
}

void spvfold_options_destroy(spvfold_options* options) { delete options; }

void spvfold_options_set_float_mode(spvfold_options* options, spvfold_float_mode mode) {
  options->value.float_mode =
      mode == SPVFOLD_FLOAT_MODE_MODULE ? spvfold::FloatMode::kModule : spvfold::FloatMode::kExact;
}

void spvfold_options_disable_rule(spvfold_options* options, const char* name) {
  Set(options, name != nullptr, [&](auto& value) { value.disabled_rules.emplace_back(name); });
}

void spvfold_options_set_cpu_path(spvfold_options* options, const char* name) {
  Set(options, name != nullptr, [&](auto& value) { value.cpu_path = name; });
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
