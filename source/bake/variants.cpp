#include "bake/variants.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>
#include <set>
#include <utility>

#include "bake/json.h"
#include "support/float_state.h"
#include "support/limits.h"

namespace spvfold::bake {
namespace {

// A values file or a variants file.
class Document {
 public:
  explicit Document(std::string_view file_name)
      : lead_(file_name.empty() ? "" : std::string(file_name) + ": ") {}

  Status Parse(std::string_view json) {
    const DefaultFloatState float_state;
    const std::optional<JsonError> error = ParseJson(json, root_, &lines_);
    return error ? Error(error->line, error->cause) : Status();
  }

  const Json& root() const { return root_; }
  // Of the root, then of each of its items and keys in the order of the text.
  uint32_t NextLine() { return lines_[next_++]; }

  void TakeValues(const Json& object, std::vector<NamedValue>& values) {
    for (const auto& [name, value] : object.items()) {
      values.push_back({name, ToText(value), Origin(NextLine())});
    }
  }

  Status Error(uint32_t line, const std::string& cause) const {
    return Status::Error(Origin(line) + ": " + cause);
  }

 private:
  std::string Origin(uint32_t line) const { return lead_ + "line " + std::to_string(line); }

  std::string lead_;
  Json root_;
  std::vector<uint32_t> lines_;
  size_t next_ = 0;
};

Status TooMany(size_t count, const std::string& more) {
  return Status::Error("that makes " + std::to_string(count) + " variants" + more +
                       ", and the limit is " + std::to_string(kMaxVariants) +
                       "; list only those that you need in a variants file, or split the run");
}

}  // namespace

Status ParseValuesFile(std::string_view json, std::string_view file_name,
                       std::vector<NamedValue>& values) {
  Document document(file_name);
  if (Status status = document.Parse(json); !status.ok()) return status;
  const uint32_t line = document.NextLine();
  if (!document.root().is_object()) {
    return document.Error(line, R"(expected one object, as in {"name": 1.5})");
  }
  document.TakeValues(document.root(), values);
  return {};
}

Status ParseVariantsFile(std::string_view json, std::string_view file_name,
                         std::vector<Variant>& variants) {
  Document document(file_name);
  if (Status status = document.Parse(json); !status.ok()) return status;
  const uint32_t first_line = document.NextLine();
  if (!document.root().is_array()) {
    return document.Error(first_line,
                          R"(expected an array of objects, as in [{"name": 1}, {"name": 2}])");
  }
  if (document.root().empty()) return document.Error(first_line, "the array holds no variant");
  for (const Json& item : document.root()) {
    const uint32_t line = document.NextLine();
    if (!item.is_object()) {
      return document.Error(line, "variant " + std::to_string(variants.size() + 1) +
                                      R"( must be an object, as in {"name": 1.5})");
    }
    document.TakeValues(item, variants.emplace_back());
  }
  return {};
}

Status VariantSet::AddAxis(const std::string& name, std::string_view values,
                           const std::string& origin) {
  const DefaultFloatState float_state;
  Json list;
  const std::optional<JsonError> error = ParseJson(values, list);
  if (error || !list.is_array()) {
    return Status::Error("the values must be a JSON array, as in [1,2,4]" +
                         (error ? ": " + error->cause : ""));
  }
  if (list.empty()) return Status::Error("the array holds no value");
  if (std::ranges::any_of(axes_, [&](const auto& axis) { return axis[0].name == name; })) {
    return Status::Error("`" + Printable(name) + "` is varied twice");
  }
  if (combinations_ * list.size() > kMaxVariants) {
    return TooMany(combinations_ * list.size(), " or more");
  }
  combinations_ *= list.size();
  quoted_[name] = ToText(name);
  std::vector<NamedValue>& axis = axes_.emplace_back();
  for (const Json& value : list) axis.push_back({name, ToText(value), origin});
  return {};
}

Status VariantSet::SetListed(std::vector<Variant> listed) {
  if (listed.size() * combinations_ > kMaxVariants) {
    return TooMany(listed.size() * combinations_, "");
  }
  for (const Variant& variant : listed) {
    for (const std::vector<NamedValue>& axis : axes_) {
      const auto same = std::ranges::find(variant, axis[0].name, &NamedValue::name);
      if (same == variant.end()) continue;
      return Status::Error(same->origin + (same->origin.empty() ? "`" : ": `") +
                           Printable(same->name) + "` is also given by " + axis[0].origin);
    }
  }
  for (const Variant& variant : listed) {
    for (const NamedValue& value : variant) {
      if (!quoted_.contains(value.name)) quoted_[value.name] = ToText(value.name);
    }
  }
  listed_ = std::move(listed);
  return {};
}

Status VariantSet::AddToEach(const Variant& values) {
  std::vector<Variant> listed;
  for (const Variant& own : listed_) {
    Variant& both = listed.emplace_back(values);
    std::erase_if(both, [&](const NamedValue& value) {
      return std::ranges::count(own, value.name, &NamedValue::name) != 0;
    });
    both.insert(both.end(), own.begin(), own.end());
  }
  return SetListed(std::move(listed));
}

Variant VariantSet::operator[](size_t index) const {
  size_t stride = combinations_;
  Variant variant = listed_[index / stride];
  for (const std::vector<NamedValue>& axis : axes_) {
    stride /= axis.size();
    variant.push_back(axis[index / stride % axis.size()]);
  }
  return variant;
}

std::string VariantSet::Text(size_t index) const {
  std::string text = "{";
  for (const NamedValue& value : (*this)[index])
    text.append(text.size() == 1 ? "" : ",")
        .append(quoted_.at(value.name))
        .append(":")
        .append(value.value);
  return text += "}";
}

std::vector<std::string> VariantSet::Names() const {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Variant& variant : listed_) {
    for (const NamedValue& value : variant) {
      if (seen.insert(value.name).second) names.push_back(value.name);
    }
  }
  for (const std::vector<NamedValue>& axis : axes_) names.push_back(axis[0].name);
  return names;
}

std::vector<std::string> VariantSet::IdleNames(std::span<const size_t> results) const {
  // Where a name is idle, each result comes at least twice.
  if (2 * std::set(results.begin(), results.end()).size() > results.size()) return {};
  // A variant's mark is the sum of random marks of its values, so one is easily left out.
  struct Use {
    size_t variant;
    uint64_t mark;
  };
  std::mt19937_64 random;
  std::map<std::pair<std::string, std::string>, uint64_t> marks;
  std::map<std::string, std::vector<Use>> uses;
  std::vector<uint64_t> sums(size());
  for (size_t i = 0; i < size(); ++i) {
    for (const NamedValue& value : (*this)[i]) {
      const uint64_t mark = marks.try_emplace({value.name, value.value}, random()).first->second;
      uses[value.name].push_back({i, mark});
      sums[i] += mark;
    }
  }
  const size_t distinct = std::set(sums.begin(), sums.end()).size();
  const auto is_idle = [&](const std::vector<Use>& own) {
    // Each variant that lacks the name needs a partner that has it.
    if (2 * own.size() < distinct) return false;
    std::vector<uint64_t> others = sums;
    for (const Use& use : own) others[use.variant] -= use.mark;
    std::map<uint64_t, std::pair<size_t, bool>>
        groups;  // The first variant, and whether it varies.
    for (size_t i = 0; i < size(); ++i) {
      auto& [first, varies] = groups.try_emplace(others[i], i, false).first->second;
      if (results[first] != results[i]) return false;
      varies |= sums[first] != sums[i];
    }
    return std::ranges::all_of(groups, [](const auto& group) { return group.second.second; });
  };
  std::vector<std::string> idle = Names();
  std::erase_if(idle, [&](const std::string& name) { return !is_idle(uses[name]); });
  return idle;
}

}  // namespace spvfold::bake
