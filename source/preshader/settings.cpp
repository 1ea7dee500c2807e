#include "preshader/settings.h"

#include <charconv>

#include "bake/json.h"

namespace spvfold::preshader {
namespace {

std::optional<DescriptorBinding> ParseBinding(std::string_view text) {
  DescriptorBinding place;
  const char* const end = text.data() + text.size();
  const auto [dot, first_error] = std::from_chars(text.data(), end, place.set);
  if (first_error != std::errc() || dot == end || *dot != '.') return std::nullopt;
  const auto [rest, error] = std::from_chars(dot + 1, end, place.binding);
  return error == std::errc() && rest == end ? std::optional(place) : std::nullopt;
}

}  // namespace

Status ApplySettings(const Settings& settings, const std::string& prefix,
                     PreshaderOptions& options) {
  const auto& [binding, into, size] = settings;
  if (!binding.empty() && !into.empty())
    return Status::Error("give " + prefix + "binding or " + prefix + "into, not both");
  if (!binding.empty() || !into.empty()) {
    options.binding = ParseBinding(binding + into);
    options.into = into.empty()     ? PreshaderTarget::kOwnBlock
                   : into == "push" ? PreshaderTarget::kPushConstants
                                    : PreshaderTarget::kUniformBlock;
    if (!options.binding && into != "push") {
      return Status::Error(prefix + (into.empty() ? "binding takes " : "into takes push or ") +
                           "SET.BINDING, as in 0.3, not " + bake::Printable(binding + into));
    }
  }
  if (size) options.max_size = options.max_push_size = *size;
  return {};
}

}  // namespace spvfold::preshader
