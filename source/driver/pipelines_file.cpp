#include "driver/pipelines_file.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "bake/json.h"
#include "preshader/settings.h"
#include "support/float_state.h"
#include "support/limits.h"
#include "support/nearest.h"

namespace spvfold::driver {
namespace {

using bake::Json;

// Rises when a key is added too, since an older reader must not pass over a setting.
constexpr int kPipelinesVersion = 1;

// Keeps the first mistake.
class PipelinesReader {
 public:
  PipelinesReader(std::string_view file_name, const PreshaderOptions& common)
      : file_(file_name.empty() ? "the pipelines file" : file_name),
        origin_(file_),
        common_(common) {}

  Status Run(std::string_view text, std::vector<Pipeline>& pipelines) {
    Json root;
    if (const std::optional<bake::JsonError> error = bake::ParseJson(text, root))
      return Status::Error(file_ + ": line " + std::to_string(error->line) + ": " + error->cause);
    if (!Expect(root.is_object(),
                R"(expected one object, as in {"schema_version": 1, "pipelines": [...]})"))
      return status_;
    const Json& version = At(root, "schema_version");
    Expect(!version.is_number() || version <= kPipelinesVersion,
           "it has schema_version " + bake::ToText(version) + ", which needs a newer spirv-fold");
    CheckKeys(root, {"schema_version", "pipelines", "$schema"});
    Expect(version == kPipelinesVersion, R"(it needs "schema_version": 1)");
    const Json& list = At(root, "pipelines");
    Expect(list.is_array() && !list.empty(), R"("pipelines" must be an array that is not empty)");
    for (size_t i = 0; i < list.size() && status_.ok(); ++i) {
      origin_ = file_ + ": pipeline " + std::to_string(i + 1);
      Read(list[i], pipelines.emplace_back());
    }
    return status_;
  }

 private:
  static const Json& At(const Json& object, const char* key) {
    static const Json missing;
    const auto found = object.find(key);
    return found != object.end() ? *found : missing;
  }

  bool Expect(bool holds, const std::string& otherwise) {
    if (!holds && status_.ok()) status_ = Status::Error(origin_ + ": " + otherwise);
    return holds;
  }

  void CheckKeys(const Json& object, const std::vector<std::string>& known) {
    for (const auto& [key, value] : object.items()) {
      if (std::ranges::count(known, key) != 0 || !status_.ok()) continue;
      Expect(false, "unknown key " + bake::ToText(key) + "; did you mean " +
                        bake::ToText(NearestName(key, known)) + "?");
    }
  }

  // Empty if it is missing.
  std::string Text(const Json& value, const std::string& what) {
    const bool fits = value.is_string() && !value.get_ref<const std::string&>().empty();
    Expect(fits || value.is_null(), what + " must be text in quotes, not " + bake::ToText(value));
    return fits ? value.get<std::string>() : "";
  }

  std::optional<uint32_t> Bytes(const Json& value, const std::string& what, uint32_t most) {
    if (value.is_null()) return std::nullopt;
    const double number = value.is_number() ? value.get<double>() : -1;
    const bool fits = number >= 0 && number <= most && number == std::floor(number);
    Expect(fits, what + " must be a whole number up to " + std::to_string(most) + ", not " +
                     bake::ToText(value));
    return fits ? static_cast<uint32_t>(number) : 0;
  }

  void Read(const Json& object, Pipeline& pipeline) {
    if (!Expect(object.is_object(),
                R"(it must be an object, as in {"name": "lit", "stages": [...]})"))
      return;
    pipeline.name = Text(At(object, "name"), R"("name")");
    if (!pipeline.name.empty())
      origin_ = file_ + ": pipeline `" + bake::Printable(pipeline.name) + "`";
    pipeline.origin = origin_;
    CheckKeys(object, {"name", "stages", "values", "vary", "preshader"});
    Expect(!pipeline.name.empty(), R"(it needs a "name")");
    Expect(names_.insert(pipeline.name).second, "an earlier pipeline has the same name");
    const Json& stages = At(object, "stages");
    if (Expect(stages.is_array() && !stages.empty(),
               R"("stages" must be an array of files, as in ["a.vert.spv", "a.frag.spv"])")) {
      for (const Json& stage : stages) pipeline.stages.push_back(ReadStage(stage));
    }
    pipeline.values =
        ReadValues(At(object, "values"), R"("values" must be an object, as in {"FOG": true})");
    pipeline.axes =
        ReadValues(At(object, "vary"), R"("vary" must be an object, as in {"LIGHTS": [1, 2]})");
    ReadPreshader(At(object, "preshader"), pipeline);
  }

  Pipeline::Stage ReadStage(const Json& given) {
    if (given.is_object()) CheckKeys(given, {"file", "entry"});
    Pipeline::Stage stage{Text(given.is_object() ? At(given, "file") : given, "a stage's file"),
                          Text(At(given, "entry"), R"("entry")")};
    Expect(!stage.file.empty(), R"(a stage needs a "file")");
    Expect(
        bake::Printable(stage.file) == stage.file,
        bake::ToText(stage.file) + R"( holds a control character; write / or \\ between folders)");
    std::ranges::replace(stage.file, '\\', '/');
    return stage;
  }

  std::vector<NamedValue> ReadValues(const Json& object, const std::string& otherwise) {
    std::vector<NamedValue> values;
    if (object.is_null() || !Expect(object.is_object(), otherwise)) return values;
    for (const auto& [name, value] : object.items()) values.push_back({name, bake::ToText(value)});
    return values;
  }

  void ReadPreshader(const Json& given, Pipeline& pipeline) {
    PreshaderOptions& options = pipeline.preshader = common_;
    if (given.is_null()) return;
    options.enabled = given != false;
    if (given.is_boolean() ||
        !Expect(given.is_object(), R"("preshader" must be true, false or as in {"into": "push"})"))
      return;
    CheckKeys(given, {"into", "from", "size", "offset", "binding"});
    const Status status =
        preshader::ApplySettings({Text(At(given, "binding"), R"(the preshader's "binding")"),
                                  Text(At(given, "into"), R"(the preshader's "into")"),
                                  Bytes(At(given, "size"), R"("size")", kMaxPreshaderBytes)},
                                 "", options);
    Expect(status.ok(), "the preshader: " + status.message());
    options.offset =
        Bytes(At(given, "offset"), R"("offset")", kMaxPreshaderOffset).value_or(options.offset);
    const Json& from = At(given, "from");
    if (from.is_null()) return;
    Expect(!from.empty() && !from.is_object(), R"("from" must name a block, as in ["Camera"])");
    pipeline.names_sources = true;
    options.from.clear();
    for (const Json& name : from) options.from.push_back(Text(name, R"(a block in "from")"));
  }

  const std::string file_;
  std::string origin_;
  const PreshaderOptions& common_;
  std::set<std::string> names_;
  Status status_;
};

}  // namespace

Status ParsePipelinesFile(std::string_view json, std::string_view file_name,
                          const PreshaderOptions& common, std::vector<Pipeline>& pipelines) {
  const DefaultFloatState float_state;
  return PipelinesReader(file_name, common).Run(json, pipelines);
}

}  // namespace spvfold::driver
