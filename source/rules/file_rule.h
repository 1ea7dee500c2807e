// A rule that a user has written. It is matched like ours, but nothing about it is taken on trust:
// it fires only on what its check has covered, and builds only instructions that have a signature.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/matcher.h"
#include "rules/signatures.h"

namespace spvfold::rules {

struct FileRule {
  struct Range {
    double low = 0;
    double high = 0;
  };
  // What the check has seen the replacement do where the pattern does not.
  struct Turns {
    bool negative = false;
    bool positive = false;
    bool zero = false;
  };

  FileRule() = default;
  FileRule(const FileRule&) = delete;
  FileRule& operator=(const FileRule&) = delete;

  Statement statement{.file = this};  // Its name and summary are those below.
  std::string name;
  std::string summary;
  std::vector<std::string> variables{""};  // By index.

  uint32_t scalars = UINT32_MAX;  // The ScalarBit of each type that it may match.
  std::optional<double> within;   // The error of an approximation.
  std::array<std::optional<Range>, Variable::kCount> ranges;
  Turns turns;
};

// For the replacement of a match, with the shapes of its variables. None if the match has a type or
// a decoration that the rule was not checked with.
std::optional<Typer> TypeReplacement(const Form& form, const Match& match);

// None if the rule does not apply here after all.
ir::Id BuildFileRule(Builder& builder, const Form& form, const Match& match);

}  // namespace spvfold::rules
