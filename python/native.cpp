// The part of the Python package that calls the library. spvfold/__init__.py is its interface.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <cstring>
#include <future>
#include <thread>

#include "spvfold/spvfold.h"

namespace spvfold {
namespace {

namespace nb = nanobind;
using Words = std::vector<uint32_t>;
using Values = std::vector<std::pair<std::string, std::string>>;

struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

Words ToWords(const nb::bytes& bytes) {
  if (bytes.size() % 4 != 0)
    throw Error(std::to_string(bytes.size()) + " bytes are not a whole number of words");
  Words words(bytes.size() / 4);
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

nb::bytes ToBytes(const Words& words) { return nb::bytes(words.data(), 4 * words.size()); }

// A module's names need not be UTF-8.
nb::object ToText(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

[[noreturn]] void Raise(std::string_view message) {
  throw Error(nb::cast<std::string>(ToText(message)));
}

template <typename Work>
auto WithoutGil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

std::vector<NamedValue> Named(const Values& values) {
  std::vector<NamedValue> named;
  for (const auto& [name, value] : values) named.push_back({name, value});
  return named;
}

// Raises the errors, or else gives the warnings.
nb::list Warnings(bool ok, const std::vector<Diagnostic>& diagnostics) {
  nb::list warnings;
  std::string errors;
  for (const auto& [severity, message] : diagnostics) {
    if (severity == Severity::kError) errors += (errors.empty() ? "" : "\n") + message;
    warnings.append(ToText(message));
  }
  if (!ok) Raise(errors);
  return warnings;
}

nb::tuple Unpack(const Result& result) {
  return nb::make_tuple(ToBytes(result.words), Warnings(result.ok, result.diagnostics),
                        result.report, ToBytes(result.preshader), result.preshader_header,
                        result.reads);
}

template <typename Loaded>
void Load(Loaded* place, const nb::bytes& data) {
  const Words words = ToWords(data);
  const Loaded loaded = WithoutGil([&] { return Loaded(words); });
  if (!loaded.error().empty()) Raise(loaded.error());
  new (place) Loaded(loaded);
}

void DefineOptions(nb::module_& module) {
  nb::class_<RuleSet>(module, "RuleSet")
      .def(nb::init<>())
      .def("then", [](const RuleSet& earlier, const nb::bytes& text, const nb::bytes& name) {
        const std::string_view own(text.c_str(), text.size()), file(name.c_str(), name.size());
        RuleSet rules = WithoutGil([&] { return RuleSet(own, file, earlier); });
        if (!rules.error().empty()) Raise(rules.error());
        return rules;
      });
  nb::class_<Options>(module, "Options")
      .def("set_rules", [](Options& options, const RuleSet& rules) { options.rules = rules; })
      .def("__init__",
           [](Options* options, const Values& values, bool exact, bool quick, bool freeze,
              bool ignore, bool remove, const std::vector<std::string>& disabled, bool report) {
             new (options) Options{.float_mode = exact ? FloatMode::kExact : FloatMode::kModule,
                                   .disabled_rules = disabled,
                                   .values = Named(values),
                                   .ignore_unknown_names = ignore,
                                   .freeze_spec_constants = freeze,
                                   .report = report ? ReportFormat::kJson : ReportFormat::kNone,
                                   .remove_unused_resources = remove,
                                   .effort = quick ? Effort::kQuick : Effort::kFull};
           })
      .def(
          "set_preshader",
          [](Options& options, std::optional<std::pair<uint32_t, uint32_t>> binding,
             uint32_t max_size, const std::string& name, int into, uint32_t offset,
             uint32_t max_push_size, const std::vector<std::string>& from) {
            options.preshader = {
                true,          {},  max_size, name, static_cast<PreshaderTarget>(into), offset,
                max_push_size, from};
            if (binding) options.preshader.binding = {binding->first, binding->second};
          },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
}

void OnAllCores(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<size_t>(count, std::thread::hardware_concurrency()))
    helpers.push_back(std::async(std::launch::async, drain));
  drain();
}

// The distinct results, and for each variant the index of each stage's, its values and its
// pipeline.
nb::tuple Unpack(const VariantsResult& all) {
  Warnings(all.ok, all.diagnostics);
  nb::list results;
  nb::list variants;
  for (const Result& result : all.results) results.append(Unpack(result));
  for (const auto& [values, indices, pipeline] : all.variants)
    variants.append(nb::make_tuple(indices, values, pipeline));
  return nb::make_tuple(results, variants);
}

nb::tuple MakeVariants(const std::vector<PreparedModule>& stages, const std::vector<Values>& listed,
                       const Values& axes, const Options& options) {
  Variants variants{.axes = Named(axes)};
  for (const Values& values : listed) variants.listed.push_back(Named(values));
  return Unpack(WithoutGil([&] { return FoldVariants(stages, variants, options, OnAllCores); }));
}

// `load` gives bytes or None.
nb::tuple MakePipelines(const nb::bytes& json, const nb::bytes& name, const nb::callable& load,
                        const Options& options) {
  std::exception_ptr raised;
  const auto prepare = [&](const std::string& file) -> std::optional<PreparedModule> {
    const nb::gil_scoped_acquire held;
    try {
      const nb::object data = load(file);
      if (!data.is_none()) return PreparedModule(ToWords(nb::cast<nb::bytes>(data)));
    } catch (...) {
      raised = std::current_exception();
    }
    return std::nullopt;
  };
  const std::string_view text(json.c_str(), json.size()), file_name(name.c_str(), name.size());
  const VariantsResult all =
      WithoutGil([&] { return FoldPipelines(text, file_name, prepare, options, OnAllCores); });
  if (raised) std::rethrow_exception(raised);
  return Unpack(all);
}

void DefineFolding(nb::module_& module) {
  module.def("pipelines", MakePipelines);
  module.def("variants", MakeVariants);
  module.def("fold", [](const nb::bytes& data, const Options& options) {
    const Words words = ToWords(data);
    return Unpack(WithoutGil([&] { return Fold(words, options); }));
  });
  nb::class_<PreparedModule>(module, "PreparedModule")
      .def("__init__", &Load<PreparedModule>)
      .def("fold",
           [](const PreparedModule& prepared, const Options& options) {
             return Unpack(WithoutGil([&] { return prepared.Fold(options); }));
           })
      .def("constants", [](const PreparedModule& prepared) {
        nb::list list;
        for (const auto& [kind, name, number, type, value] : prepared.constants())
          list.append(
              nb::make_tuple(static_cast<int>(kind), ToText(name), number, ToText(type), value));
        return list;
      });
  module.def("link", [](const std::vector<PreparedModule>& stages, const Options& options) {
    LinkResult linked = WithoutGil([&] { return Link(stages, options); });
    Warnings(linked.ok, linked.diagnostics);
    nb::list results;
    for (Result& stage : linked.stages) {
      stage.diagnostics.insert(stage.diagnostics.end(), linked.diagnostics.begin(),
                               linked.diagnostics.end());
      results.append(Unpack(stage));
    }
    return results;
  });
}

void DefinePreshader(nb::module_& module) {
  nb::class_<Preshader>(module, "Preshader")
      .def("__init__", &Load<Preshader>)
      .def("block",
           [](const Preshader& preshader) {
             return nb::make_tuple(preshader.binding().set, preshader.binding().binding,
                                   preshader.size(), preshader.offset(),
                                   preshader.in_push_constants());
           })
      .def("sources",
           [](const Preshader& preshader) {
             nb::list list;
             for (const auto& [push, place, size, name] : preshader.sources())
               list.append(nb::make_tuple(push, place.set, place.binding, size, ToText(name)));
             return list;
           })
      .def("run", [](const Preshader& preshader, const std::vector<nb::bytes>& blocks) {
        std::vector<std::span<const std::byte>> sources;
        sources.reserve(blocks.size());
        for (const nb::bytes& block : blocks)
          sources.emplace_back(static_cast<const std::byte*>(block.data()), block.size());
        std::vector<std::byte> result(preshader.size());
        if (!WithoutGil([&] { return preshader.Run(sources, result); }))
          Raise("the preshader passes its limit of steps, or reads outside a source");
        return nb::bytes(result.data(), result.size());
      });
}

void Define(nb::module_& module) {
  const nb::exception<Error> error(module, "Error");
  error.attr("__module__") = "spvfold";
  error.attr("__doc__") = "Bad input or options, with the library's message.";
  module.attr("version") =
      nb::make_tuple(SPVFOLD_VERSION_MAJOR, SPVFOLD_VERSION_MINOR, SPVFOLD_VERSION_PATCH);
  DefineOptions(module);
  DefineFolding(module);
  DefinePreshader(module);
  module.def("compare", [](const nb::bytes& first, const nb::bytes& second, double relative,
                           double absolute, uint64_t seed, uint32_t invocations, uint64_t budget,
                           const Values& values, const nb::bytes& preshader) {
    const Words modules[] = {ToWords(first), ToWords(second)};
    const CompareOptions options{relative,      absolute,          seed, invocations, budget,
                                 Named(values), ToWords(preshader)};
    const Comparison comparison =
        WithoutGil([&] { return Compare(modules[0], modules[1], options); });
    return nb::make_tuple(static_cast<int>(comparison.verdict), ToText(comparison.text));
  });
}

}  // namespace
}  // namespace spvfold

NB_MODULE(_native, module) { spvfold::Define(module); }
