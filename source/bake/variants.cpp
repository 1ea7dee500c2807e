#include "bake/variants.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <utility>

#include "bake/json.h"
#include "kernels/path.h"
#include "support/limits.h"

namespace spvfold::bake {
namespace {

// A values file or a variants file.
class Document {
 public:
  explicit Document(std::string_view file_name)
      : lead_(file_name.empty() ? "" : std::string(file_name) + ": ") {}

  Status Parse(std::string_view json) {
    const kernels::DefaultFloatState float_state;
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

// A variant as numbers: for each name, 0 if it has no value, else which of that name's values.
using Row = std::vector<uint32_t>;

bool IsIdle(std::span<const Row> rows, size_t column, std::span<const size_t> results) {
  struct Group {
    size_t result = 0;
    uint32_t value = 0;
    bool varies = false;
  };
  std::map<Row, Group> groups;
  for (size_t i = 0; i < rows.size(); ++i) {
    Row others = rows[i];
    const uint32_t value = std::exchange(others[column], 0);
    Group& group = groups.try_emplace(std::move(others), Group{results[i], value}).first->second;
    if (group.result != results[i]) return false;
    group.varies |= group.value != value;
  }
  return std::ranges::all_of(groups, [](const auto& entry) { return entry.second.varies; });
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
  const kernels::DefaultFloatState float_state;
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
      return Status::Error(same->origin + ": `" + Printable(same->name) + "` is also given by " +
                           axis[0].origin);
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
  struct Column {
    size_t index = 0;
    std::map<std::string, uint32_t> values;
  };
  // Where a name is idle, each result comes at least twice.
  if (2 * std::set(results.begin(), results.end()).size() > results.size()) return {};
  const std::vector<std::string> names = Names();
  std::map<std::string, Column> columns;
  for (size_t i = 0; i < names.size(); ++i) columns[names[i]].index = i;
  std::vector<Row> rows(size(), Row(names.size()));
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const NamedValue& value : (*this)[i]) {
      Column& column = columns[value.name];
      const auto next = static_cast<uint32_t>(column.values.size() + 1);
      rows[i][column.index] = column.values.try_emplace(value.value, next).first->second;
    }
  }
  std::vector<std::string> idle;
  for (size_t i = 0; i < names.size(); ++i) {
    if (IsIdle(rows, i, results)) idle.push_back(names[i]);
  }
  return idle;
}

}  // namespace spvfold::bake
