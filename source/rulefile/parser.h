// The rules file, as docs/rules-files.md describes it. Types are left to the check.
#pragma once

#include <memory>
#include <vector>

#include "rulefile/lexer.h"
#include "rules/file_rule.h"

namespace spvfold::rulefile {

inline constexpr size_t kMaxFileBytes = 1 << 20;
inline constexpr size_t kMaxFileRules = 1000;

struct ParsedRule {
  std::shared_ptr<rules::FileRule> rule = std::make_shared<rules::FileRule>();
  Place place;
  // Of each term.
  std::vector<Place> pattern;
  std::vector<Place> replacement;
};

struct Mistake {
  Place place;
  std::string rule;  // Its name, if it lies within one.
  std::string cause;
};

std::optional<Mistake> Parse(std::string_view text, std::vector<ParsedRule>& parsed);

// As in `FMul` or `Sin`.
std::string_view NameInFile(Op op);

}  // namespace spvfold::rulefile
