// The sets of values that one module is baked with, and which of the results are the same.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::bake {

// Each value is JSON on one line, and no name comes twice.
using Variant = std::vector<NamedValue>;

// Both take UTF-8 and append to the list. An error gives the file, the line and the cause.
Status ParseValuesFile(std::string_view json, std::string_view file_name,
                       std::vector<NamedValue>& values);
Status ParseVariantsFile(std::string_view json, std::string_view file_name,
                         std::vector<Variant>& variants);

// Every listed variant, with every combination of the axes. The last axis changes fastest.
class VariantSet {
 public:
  // `values` is a JSON array.
  Status AddAxis(const std::string& name, std::string_view values, const std::string& origin);
  // Comes after the axes. Without it, there is one listed variant that has no values.
  Status SetListed(std::vector<Variant> listed);

  // Comes last. A listed variant's own values override these.
  Status AddToEach(const Variant& values);

  size_t size() const { return listed_.size() * combinations_; }
  Variant operator[](size_t index) const;

  // As an object of a variants file, on one line.
  std::string Text(size_t index) const;

  // In the order of their first use.
  std::vector<std::string> Names() const;

  // The names that are known to change nothing, given a number for each variant's result: every
  // variant has another that differs in that name alone, and all such have the same result.
  std::vector<std::string> IdleNames(std::span<const size_t> results) const;

 private:
  std::vector<Variant> listed_{1};
  std::vector<std::vector<NamedValue>> axes_;
  size_t combinations_ = 1;
  std::map<std::string, std::string> quoted_;  // Each name, as JSON.
};

}  // namespace spvfold::bake
