#include "bake/unknown_names.h"

#include <algorithm>
#include <set>
#include <utility>

#include "bake/json.h"
#include "support/nearest.h"

namespace spvfold::bake {
namespace {

// Users also misremember the block, so the names count as near if their last steps are.
size_t NameDistance(std::string_view name, std::string_view known) {
  const auto last_step = [](std::string_view whole) { return whole.substr(whole.rfind('.') + 1); };
  return std::min(EditDistance(name, known), 1 + EditDistance(last_step(name), last_step(known)));
}

std::string Suggest(const UnknownName& unknown, std::span<const ConstantInfo> known) {
  constexpr size_t kSuggestions = 3;
  constexpr size_t kSlack = 2;  // Edits by which a suggestion may be worse than the best.
  const std::string message = Lead(unknown.origin) + "unknown name " + Ticked(unknown.name);
  if (!unknown.cause.empty()) return message + ": " + unknown.cause;
  if (known.empty()) return message + "; there is nothing to bake";

  const bool by_number = !unknown.name.empty() && unknown.name[0] >= '0' && unknown.name[0] <= '9';
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const ConstantInfo& constant : known) {
    const std::string& name =
        by_number && !constant.number.empty() ? constant.number : constant.name;
    ranked.emplace_back(
        by_number ? EditDistance(unknown.name, name) : NameDistance(unknown.name, name), name);
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  std::string names = Ticked(ranked[0].second);
  for (size_t i = 1; i < std::min(kSuggestions, ranked.size()); ++i) {
    if (ranked[i].first <= ranked[0].first + kSlack) names += " or " + Ticked(ranked[i].second);
  }
  return message + "; did you mean " + names + "?";
}

}  // namespace

std::string Lead(const std::string& origin) { return origin.empty() ? "" : origin + ": "; }

std::string Ticked(std::string_view name) { return "`" + Printable(name) + "`"; }

std::vector<UnknownName> UnknownToBoth(std::span<const UnknownName> first,
                                       std::span<const UnknownName> second) {
  std::vector<UnknownName> both;
  // Takes each name of which the other side lacks a whole number of steps.
  const auto take = [&](std::span<const UnknownName> own, std::span<const UnknownName> others) {
    std::set<std::string_view> lacking;
    for (const UnknownName& other : others) lacking.insert(other.name);
    for (const UnknownName& unknown : own) {
      const std::string_view name = unknown.name;
      bool found = lacking.contains(name);
      for (size_t end = name.find_first_of(".["); !found && end != std::string_view::npos;
           end = name.find_first_of(".[", end + 1)) {
        found = end != 0 && lacking.contains(name.substr(0, end));
      }
      if (found) both.push_back(unknown);
    }
  };
  take(first, second);
  take(second, first);
  std::stable_partition(both.begin(), both.end(),
                        [](const UnknownName& unknown) { return !unknown.cause.empty(); });
  const auto by_name = [](const UnknownName& a, const UnknownName& b) { return a.name < b.name; };
  const auto same = [](const UnknownName& a, const UnknownName& b) { return a.name == b.name; };
  std::stable_sort(both.begin(), both.end(), by_name);
  both.erase(std::unique(both.begin(), both.end(), same), both.end());
  return both;
}

std::vector<std::string> DescribeUnknown(std::span<const UnknownName> unknown,
                                         std::span<const ConstantInfo> known) {
  constexpr size_t kDescribed = 20;
  std::vector<std::string> messages;
  for (const UnknownName& name : unknown.first(std::min(kDescribed, unknown.size())))
    messages.push_back(Suggest(name, known));
  if (unknown.size() > kDescribed)
    messages.push_back("and " + std::to_string(unknown.size() - kDescribed) +
                       " more unknown names");
  return messages;
}

void UnknownToAll::Add(const std::vector<UnknownName>& unknown,
                       std::span<const ConstantInfo> known) {
  unknown_ = modules_++ == 0 ? unknown : UnknownToBoth(unknown_, unknown);
  if (!empty()) known_.insert(known_.end(), known.begin(), known.end());
}

std::vector<std::string> UnknownToAll::Messages() const {
  std::vector<std::string> messages = DescribeUnknown(unknown_, known_);
  for (std::string& message : messages)
    message += modules_ > 1 ? " (no module of the batch has it)" : "";
  return messages;
}

}  // namespace spvfold::bake
