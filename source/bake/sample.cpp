#include "bake/sample.h"

#include <nlohmann/json.hpp>

#include "bake/catalog.h"
#include "bake/json.h"
#include "ir/types.h"

namespace spvfold::bake {
namespace {

constexpr size_t kMostSampleParts = 128;

bool AppendSample(const ir::Module& module, ir::Id id, bool large, size_t& parts,
                  std::string& text) {
  constexpr const char* kFloats[] = {"0.7", "1.3", "0.3", "1.9", "0.6", "1.1", "0.9"};
  const ir::Type& type = module.type(id);
  if (++parts > kMostSampleParts) return false;
  if (type.kind == ir::Type::Kind::kScalar) {
    text += type.is(eval::Kind::kFloat)  ? kFloats[(parts - 1) % std::size(kFloats)]
            : type.is(eval::Kind::kBool) ? "true"
            : !large                     ? "3"
            : type.shape.width > 8       ? "3000"
                                         : "100";
    return true;
  }
  if ((!type.numeric && !type.aggregate()) || type.count == 0) return false;
  const bool named = type.kind == ir::Type::Kind::kStruct;
  for (uint32_t i = 0; i < type.count; ++i) {
    text += i != 0 ? "," : named ? "{" : "[";
    if (named) text += ToText(MemberName(module, id, i)) + ":";
    if (!AppendSample(module, PartType(module, id, i), large, parts, text)) return false;
  }
  text += named ? "}" : "]";
  return true;
}

}  // namespace

std::string SampleValue(const ir::Module& module, ir::Id type, bool large) {
  std::string text;
  size_t parts = 0;
  return AppendSample(module, type, large, parts, text) ? text : "";
}

}  // namespace spvfold::bake
