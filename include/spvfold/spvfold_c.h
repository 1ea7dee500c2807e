// The C API. It mirrors spvfold.h, which says what the options mean.
//
// Every function is thread-safe while no other thread changes or destroys its arguments. Strings
// and arrays passed in are copied; those handed out live as long as the object that they came from.
// Every destroy function accepts NULL.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spvfold/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvfold_comparison spvfold_comparison;
typedef struct spvfold_module spvfold_module;
typedef struct spvfold_options spvfold_options;
typedef struct spvfold_preshader spvfold_preshader;
typedef struct spvfold_result spvfold_result;
typedef struct spvfold_rules spvfold_rules;
typedef struct spvfold_variants spvfold_variants;

typedef enum spvfold_float_mode {
  SPVFOLD_FLOAT_MODE_MODULE = 0,
  SPVFOLD_FLOAT_MODE_EXACT = 1
} spvfold_float_mode;

typedef enum spvfold_effort { SPVFOLD_EFFORT_FULL = 0, SPVFOLD_EFFORT_QUICK = 1 } spvfold_effort;

typedef enum spvfold_report_format {
  SPVFOLD_REPORT_NONE = 0,
  SPVFOLD_REPORT_TEXT = 1,
  SPVFOLD_REPORT_JSON = 2
} spvfold_report_format;

typedef enum spvfold_severity {
  SPVFOLD_SEVERITY_WARNING = 0,
  SPVFOLD_SEVERITY_ERROR = 1
} spvfold_severity;

// The defaults, or NULL if memory is short. A setter that fails, or is given a wrong name, makes
// each fold with these options fail with the reason.
SPVFOLD_API spvfold_options* spvfold_options_create(void);
SPVFOLD_API void spvfold_options_destroy(spvfold_options* options);
SPVFOLD_API void spvfold_options_set_float_mode(spvfold_options* options, spvfold_float_mode mode);
SPVFOLD_API void spvfold_options_set_effort(spvfold_options* options, spvfold_effort effort);
SPVFOLD_API void spvfold_options_disable_rule(spvfold_options* options, const char* name);
SPVFOLD_API void spvfold_options_set_cpu_path(spvfold_options* options, const char* name);

// `value` is JSON, as in "[1, 0.5, 0]".
SPVFOLD_API void spvfold_options_set_value(spvfold_options* options, const char* name,
                                           const char* value);

// Sets the values of a values file, given as UTF-8. `file_name` is for messages and may be NULL.
SPVFOLD_API void spvfold_options_parse_values(spvfold_options* options, const char* json,
                                              const char* file_name);
SPVFOLD_API void spvfold_options_set_ignore_unknown_names(spvfold_options* options, bool ignore);
SPVFOLD_API void spvfold_options_set_freeze_spec_constants(spvfold_options* options, bool freeze);

SPVFOLD_API void spvfold_options_set_remove_unused_resources(spvfold_options* options, bool remove);

// `name` is what the report calls the module, and may be NULL.
SPVFOLD_API void spvfold_options_set_report(spvfold_options* options, spvfold_report_format format,
                                            const char* name);

// Asks for a preshader whose block has at most `max_size` bytes. `name` may be NULL.
SPVFOLD_API void spvfold_options_set_preshader(spvfold_options* options, uint32_t max_size,
                                               const char* name);
SPVFOLD_API void spvfold_options_set_preshader_binding(spvfold_options* options, uint32_t set,
                                                       uint32_t binding);
// Puts the results after the members of the uniform block at that binding, or after the push
// constants, of which there may then be `max_size` bytes in all. They start at `offset` or later.
SPVFOLD_API void spvfold_options_set_preshader_into_block(spvfold_options* options, uint32_t set,
                                                          uint32_t binding, uint32_t offset);
SPVFOLD_API void spvfold_options_set_preshader_into_push(spvfold_options* options,
                                                         uint32_t max_size, uint32_t offset);
SPVFOLD_API void spvfold_options_add_preshader_source(spvfold_options* options, const char* block);

// NULL options are the defaults. The result is NULL if memory is short, which the functions below
// take as a failure like any other.
SPVFOLD_API spvfold_result* spvfold_fold(const uint32_t* words, size_t word_count,
                                         const spvfold_options* options);

SPVFOLD_API void spvfold_result_destroy(spvfold_result* result);
SPVFOLD_API bool spvfold_result_ok(const spvfold_result* result);

// NULL and a count of 0 after a failure.
SPVFOLD_API const uint32_t* spvfold_result_words(const spvfold_result* result, size_t* word_count);

// NULL past the last one. `severity` may be NULL.
SPVFOLD_API const char* spvfold_result_diagnostic(const spvfold_result* result, size_t index,
                                                  spvfold_severity* severity);

// Empty unless the options ask for a report.
SPVFOLD_API const char* spvfold_result_report(const spvfold_result* result);

// The preshader as a compute module, and as C. NULL and empty unless the options ask for one.
SPVFOLD_API const uint32_t* spvfold_result_preshader(const spvfold_result* result,
                                                     size_t* word_count);
SPVFOLD_API const char* spvfold_result_preshader_header(const spvfold_result* result);
// As JSON. Empty unless it comes from spvfold_fold_pipelines.
SPVFOLD_API const char* spvfold_result_reads(const spvfold_result* result);

// Reads a module once, for any number of threads to make variants from. NULL if memory is short,
// which the functions below take as a failure like any other.
SPVFOLD_API spvfold_module* spvfold_prepare(const uint32_t* words, size_t word_count);
SPVFOLD_API void spvfold_module_destroy(spvfold_module* module);

// NULL if the module could be read. Otherwise every fold of it fails with this message.
SPVFOLD_API const char* spvfold_module_error(const spvfold_module* module);

// Laid out as VkSpecializationMapEntry.
typedef struct spvfold_specialization_entry {
  uint32_t spec_id;
  uint32_t offset;
  size_t size;
} spvfold_specialization_entry;

// The members of a VkSpecializationInfo, in order.
typedef struct spvfold_specialization {
  uint32_t entry_count;
  const void* entries;  // Of VkSpecializationMapEntry or spvfold_specialization_entry.
  size_t data_size;
  const void* data;
} spvfold_specialization;

// As spvfold_fold. `specialization` may be NULL.
SPVFOLD_API spvfold_result* spvfold_module_fold(const spvfold_module* module,
                                                const spvfold_options* options,
                                                const spvfold_specialization* specialization);

// Folds the stages of one pipeline together, and puts a result for each in `results`. If it returns
// false, each is the same failure.
SPVFOLD_API bool spvfold_link(const spvfold_module* const* stages, size_t stage_count,
                              const spvfold_options* options, spvfold_result** results);

// These describe a set of variants, and only spvfold_fold_variants reads it. `values` is a JSON
// array, and `json` the text of a variants file. `file_name` is for messages and may be NULL.
SPVFOLD_API void spvfold_options_vary(spvfold_options* options, const char* name,
                                      const char* values);
SPVFOLD_API void spvfold_options_parse_variants(spvfold_options* options, const char* json,
                                                const char* file_name);

// Calls work(task, 0) to work(task, count - 1), on any threads, and returns when they all have.
typedef void (*spvfold_for_each)(void* user, size_t count,
                                 void (*work)(const void* task, size_t index), const void* task);

// Makes the variants of one module, or of several stages, which are linked. `for_each` may be NULL.
// The result is NULL if memory is short, which the functions below take as a failure like any
// other.
SPVFOLD_API spvfold_variants* spvfold_fold_variants(const spvfold_module* const* stages,
                                                    size_t stage_count,
                                                    const spvfold_options* options,
                                                    spvfold_for_each for_each, void* user);
// Gives the module that a pipelines file names, which the library destroys, or NULL.
typedef spvfold_module* (*spvfold_load_module)(void* user, const char* file);
// The same for each pipeline of a file, given as UTF-8. `file_name` is for messages and may be
// NULL.
SPVFOLD_API spvfold_variants* spvfold_fold_pipelines(const char* json, const char* file_name,
                                                     spvfold_load_module load,
                                                     const spvfold_options* options,
                                                     spvfold_for_each for_each, void* user);
SPVFOLD_API void spvfold_variants_destroy(spvfold_variants* variants);
// NULL if they were all made.
SPVFOLD_API const char* spvfold_variants_error(const spvfold_variants* variants);
// The variant's own values, as a JSON object. NULL past the last one.
SPVFOLD_API const char* spvfold_variants_values(const spvfold_variants* variants, size_t index);
// The name of its pipeline, likewise.
SPVFOLD_API const char* spvfold_variants_pipeline(const spvfold_variants* variants, size_t index);
// Those with the same code give the same pointer, which must not be destroyed.
SPVFOLD_API const spvfold_result* spvfold_variants_result(const spvfold_variants* variants,
                                                          size_t index, size_t stage);

typedef enum spvfold_constant_kind {
  SPVFOLD_CONSTANT_SPECIALIZATION = 0,
  SPVFOLD_CONSTANT_PUSH = 1,
  SPVFOLD_CONSTANT_UNIFORM = 2
} spvfold_constant_kind;

typedef struct spvfold_constant {
  spvfold_constant_kind kind;
  const char* name;
  const char* number;
  const char* type;
  const char* default_value;
} spvfold_constant;

// What can be baked. False past the last one.
SPVFOLD_API bool spvfold_module_constant(const spvfold_module* module, size_t index,
                                         spvfold_constant* constant);

// Reads a preshader that was saved as a module. NULL if memory is short, which the functions below
// take as a failure like any other.
SPVFOLD_API spvfold_preshader* spvfold_preshader_load(const uint32_t* words, size_t word_count);
SPVFOLD_API void spvfold_preshader_destroy(spvfold_preshader* preshader);

// NULL if the words were a preshader.
SPVFOLD_API const char* spvfold_preshader_error(const spvfold_preshader* preshader);

typedef struct spvfold_block {
  bool push_constants;
  uint32_t set;
  uint32_t binding;
  uint32_t size;
  const char* name;
} spvfold_block;

// Where its results start in their block.
SPVFOLD_API uint32_t spvfold_preshader_offset(const spvfold_preshader* preshader);
// The block that has its results, with their size, and those that it reads. False past the last
// one.
SPVFOLD_API spvfold_block spvfold_preshader_result(const spvfold_preshader* preshader);
SPVFOLD_API bool spvfold_preshader_source(const spvfold_preshader* preshader, size_t index,
                                          spvfold_block* source);

typedef struct spvfold_bytes {
  const void* data;
  size_t size;
} spvfold_bytes;

// Takes the bytes of each source, in order.
SPVFOLD_API bool spvfold_preshader_run(const spvfold_preshader* preshader,
                                       const spvfold_bytes* sources, size_t source_count,
                                       void* result, size_t result_size);

typedef enum spvfold_verdict {
  SPVFOLD_VERDICT_SAME = 0,
  SPVFOLD_VERDICT_DIFFERENT = 1,
  SPVFOLD_VERDICT_NOT_VERIFIED = 2
} spvfold_verdict;

// These three, and the values of `options`, are all that a comparison takes from them. The
// preshader fills its block for the second module.
SPVFOLD_API void spvfold_options_set_compare_tolerance(spvfold_options* options, double relative,
                                                       double absolute);
SPVFOLD_API void spvfold_options_set_compare_trials(spvfold_options* options, uint64_t seed,
                                                    uint32_t invocations, uint64_t step_budget);
SPVFOLD_API void spvfold_options_set_compare_preshader(spvfold_options* options,
                                                       const uint32_t* words, size_t word_count);

// Runs two modules on the same random inputs. NULL if memory is short, which the functions below
// take as no verdict.
SPVFOLD_API spvfold_comparison* spvfold_compare(const uint32_t* first, size_t first_count,
                                                const uint32_t* second, size_t second_count,
                                                const spvfold_options* options);
SPVFOLD_API void spvfold_comparison_destroy(spvfold_comparison* comparison);
SPVFOLD_API spvfold_verdict spvfold_comparison_verdict(const spvfold_comparison* comparison);
SPVFOLD_API const char* spvfold_comparison_text(const spvfold_comparison* comparison);

// Loads and checks a rules file, given as UTF-8, for any number of threads to use. `file_name` is
// for messages, and the rules of `earlier` come first; either may be NULL. The result is NULL if
// memory is short, which the functions below take as a failure like any other.
typedef struct spvfold_rule_set spvfold_rule_set;
SPVFOLD_API spvfold_rule_set* spvfold_rule_set_load(const char* text, const char* file_name,
                                                    const spvfold_rule_set* earlier);
SPVFOLD_API void spvfold_rule_set_destroy(spvfold_rule_set* set);
// NULL if all its rules were loaded.
SPVFOLD_API const char* spvfold_rule_set_error(const spvfold_rule_set* set);
// The set may then be destroyed.
SPVFOLD_API void spvfold_options_set_rules(spvfold_options* options, const spvfold_rule_set* set);

typedef struct spvfold_rule {
  const char* name;
  const char* instructions;
  const char* needs;
  const char* summary;
} spvfold_rule;

// The rule table, alone or after the rules of a set, or NULL if memory is short.
SPVFOLD_API spvfold_rules* spvfold_list_rules(void);
SPVFOLD_API spvfold_rules* spvfold_rule_set_list(const spvfold_rule_set* set);
SPVFOLD_API void spvfold_rules_destroy(spvfold_rules* rules);

// False past the last one.
SPVFOLD_API bool spvfold_rules_get(const spvfold_rules* rules, size_t index, spvfold_rule* rule);

#ifdef __cplusplus
}
#endif
