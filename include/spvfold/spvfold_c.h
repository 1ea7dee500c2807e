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

typedef struct spvfold_options spvfold_options;
typedef struct spvfold_result spvfold_result;
typedef struct spvfold_rules spvfold_rules;

typedef enum spvfold_float_mode {
  SPVFOLD_FLOAT_MODE_MODULE = 0,
  SPVFOLD_FLOAT_MODE_EXACT = 1
} spvfold_float_mode;

typedef enum spvfold_severity {
  SPVFOLD_SEVERITY_WARNING = 0,
  SPVFOLD_SEVERITY_ERROR = 1
} spvfold_severity;

// The defaults, or NULL if memory is short. A setter that fails, or is given a wrong name, makes
// each fold with these options fail with the reason.
SPVFOLD_API spvfold_options* spvfold_options_create(void);
SPVFOLD_API void spvfold_options_destroy(spvfold_options* options);
SPVFOLD_API void spvfold_options_set_float_mode(spvfold_options* options, spvfold_float_mode mode);
SPVFOLD_API void spvfold_options_disable_rule(spvfold_options* options, const char* name);
SPVFOLD_API void spvfold_options_set_cpu_path(spvfold_options* options, const char* name);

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

typedef struct spvfold_rule {
  const char* name;
  const char* instructions;
  const char* needs;
  const char* summary;
} spvfold_rule;

// The rule table, or NULL if memory is short.
SPVFOLD_API spvfold_rules* spvfold_list_rules(void);
SPVFOLD_API void spvfold_rules_destroy(spvfold_rules* rules);

// False past the last one.
SPVFOLD_API bool spvfold_rules_get(const spvfold_rules* rules, size_t index, spvfold_rule* rule);

#ifdef __cplusplus
}
#endif
