// Suggestions for a misspelled name.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spvfold {

// Levenshtein distance.
inline size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter != b[j])});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

// The first of the known names that is nearest to `name`; empty if there are none. A name that was
// merely cut short counts as one edit.
inline std::string NearestName(std::string_view name, std::span<const std::string> known) {
  const auto distance = [&](const std::string& other) {
    return other != name && other.starts_with(name) ? 1 : EditDistance(name, other);
  };
  const auto best = std::min_element(known.begin(), known.end(), [&](const auto& a, const auto& b) {
    return distance(a) < distance(b);
  });
  return best == known.end() ? std::string() : *best;
}

}  // namespace spvfold
