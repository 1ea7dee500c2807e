#include "bake/resolve.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <optional>
#include <utility>

#include "bake/json.h"
#include "bake/scalars.h"
#include "ir/annotations.h"
#include "ir/types.h"

namespace spvfold::bake {
namespace {

using ir::Id;
using TypeKind = ir::Type::Kind;

struct Entry {
  const NamedValue* given;
  Json value;
};

std::string Describe(const Json& value) {
  if (value.is_object()) return "an object";
  return value.is_array() ? "an array of " + std::to_string(value.size()) : ToText(value);
}

Status Mismatch(const Entry& entry, const std::string& name, const std::string& type,
                const std::string& expected, const Json& value) {
  return Status::Error(Lead(entry.given->origin) + Ticked(name) + " has type " + Printable(type) +
                       ": expected " + expected + ", but got " + Describe(value));
}

// A bare word is taken as a string, so that a command line need not quote 0xff or inf.
Status ParseEntry(const NamedValue& given, Entry& entry) {
  entry.given = &given;
  const std::optional<JsonError> error = ParseJson(given.value, entry.value);
  if (!error) return {};
  if (given.value.find_first_of("[{\"") != std::string::npos) {
    return Status::Error(Lead(given.origin) + "the value of " + Ticked(given.name) +
                         " is not JSON: " + error->cause);
  }
  entry.value = given.value;
  return {};
}

std::optional<uint32_t> ParseIndex(std::string_view text) {
  uint32_t index = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return index;
}

// What follows `head` in a name, if `head` is a whole number of its steps.
std::optional<std::string_view> After(std::string_view name, std::string_view head) {
  if (head.empty() || !name.starts_with(head)) return std::nullopt;
  name.remove_prefix(head.size());
  if (!name.empty() && name[0] != '.' && name[0] != '[') return std::nullopt;
  return name;
}

// --- Specialization constants.

class ConstantResolver {
 public:
  explicit ConstantResolver(const Catalog& catalog)
      : catalog_(catalog), constants_(catalog.constants), bits_(constants_.size()) {}

  void Freeze() {
    for (size_t i = 0; i < bits_.size(); ++i) bits_[i] = constants_[i].default_bits;
  }

  Status Specialize(const Specialization& given) {
    if (given.entry_count != 0 && (given.entries == nullptr || given.data == nullptr)) {
      return Status::Error("the specialization has entries, but a null pointer");
    }
    for (size_t i = 0; i < given.entry_count; ++i) {
      SpecializationEntry entry;
      std::memcpy(&entry, static_cast<const char*>(given.entries) + i * sizeof entry, sizeof entry);
      if (Status status = Specialize(entry, given); !status.ok()) {
        return Status::Error("the specialization entry for SpecId " +
                             std::to_string(entry.spec_id) + " " + status.message());
      }
    }
    return {};
  }

  // None if no constant has the name.
  std::optional<Status> Set(const Entry& entry) {
    if (const std::optional<uint32_t> number = ParseIndex(entry.given->name)) {
      const auto found = catalog_.by_spec_id.lower_bound(*number);
      if (found == catalog_.by_spec_id.end() || found->first != *number) return std::nullopt;
      return Set(entry, found->second);
    }
    std::optional<Status> status;
    for (auto [next, end] = catalog_.by_name.equal_range(entry.given->name);
         next != end && (!status || status->ok()); ++next) {
      status = Set(entry, next->second);
    }
    return status;
  }

  void Fill(Baking& baking) const {
    baking.constants.reserve(bits_.size());
    for (size_t i = 0; i < bits_.size(); ++i) {
      const std::optional<uint64_t> bits = bits_[i];
      if (!bits) continue;
      baking.constants.push_back({constants_[i].node, *bits});
      baking.reshapes |= constants_[i].shapes;
    }
  }

 private:
  template <typename T>
  static uint64_t Load(const char* bytes) {
    T value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  Status Specialize(const SpecializationEntry& entry, const Specialization& given) {
    if (entry.offset > given.data_size || entry.size > given.data_size - entry.offset) {
      return Status::Error("reaches past the " + std::to_string(given.data_size) +
                           " bytes of data");
    }
    const char* const bytes = static_cast<const char*>(given.data) + entry.offset;
    for (auto [next, end] = catalog_.by_spec_id.equal_range(entry.spec_id); next != end; ++next) {
      const size_t i = next->second;
      const SpecConstant& constant = constants_[i];
      if (entry.size != constant.bytes()) {
        return Status::Error("has " + std::to_string(entry.size) + " bytes, but type " +
                             NumericTypeName(constant.type) + " takes " +
                             std::to_string(constant.bytes()));
      }
      bits_[i] = entry.size == 1   ? Load<uint8_t>(bytes)
                 : entry.size == 2 ? Load<uint16_t>(bytes)
                 : entry.size == 4 ? Load<uint32_t>(bytes)
                                   : Load<uint64_t>(bytes);
    }
    return {};
  }

  // Constants that share a SpecId get the same bits, as they would from the driver.
  Status Set(const Entry& entry, size_t index) {
    const SpecConstant& named = constants_[index];
    if (!named.spec_id) return Set(entry, named.type, index);
    for (auto [next, end] = catalog_.by_spec_id.equal_range(*named.spec_id); next != end; ++next) {
      const SpecConstant& constant = constants_[next->second];
      Status status =
          Set(entry, constant.bytes() == named.bytes() ? named.type : constant.type, next->second);
      if (!status.ok()) return status;
    }
    return {};
  }

  Status Set(const Entry& entry, const ir::Type& type, size_t index) {
    bits_[index] = ScalarFromJson(entry.value, type);
    if (bits_[index]) return {};
    return Mismatch(entry, entry.given->name, NumericTypeName(type), ExpectedScalar(type),
                    entry.value);
  }

  const Catalog& catalog_;
  const std::vector<SpecConstant>& constants_;
  std::vector<std::optional<uint64_t>> bits_;
};

// --- Members of blocks.

// The members of each struct by name, listed when they are first asked for.
class MemberIndex {
 public:
  explicit MemberIndex(const ir::Module& of) : module(of) {}

  std::optional<uint32_t> Find(Id type, std::string_view name) {
    const auto [members, fresh] = structs_.try_emplace(type);
    for (uint32_t i = 0;
         fresh && module.type(type).kind == TypeKind::kStruct && i < module.type(type).count; ++i) {
      members->second.emplace(FindName(module, type, i), i);
    }
    const auto found = members->second.find(name);
    return found != members->second.end() && !name.empty() ? std::optional(found->second)
                                                           : std::nullopt;
  }

  const ir::Module& module;

 private:
  std::map<Id, std::map<std::string, uint32_t, std::less<>>> structs_;
};

// Resolves one entry against one block.
class MemberResolver {
 public:
  MemberResolver(MemberIndex& members, const Block& block, const Entry& entry, Baking& baking,
                 std::vector<UnknownName>& unknown)
      : members_(members),
        module_(members.module),
        block_(block),
        entry_(entry),
        baking_(baking),
        unknown_(unknown) {}

  // `steps` is the part of the entry's name that follows the block's.
  Status Run(std::string_view steps) {
    Id type = block_.type;
    while (!steps.empty()) {
      const std::optional<uint32_t> index = TakeStep(type, steps);
      const Id part = index ? PartType(module_, type, *index) : Id{};
      if (!index || !part) {
        const bool overruns = index && module_.type(type).count != 0;
        Unknown(entry_.given->name,
                overruns ? "the index must be less than " + std::to_string(module_.type(type).count)
                         : "");
        return {};
      }
      path_.push_back(*index);
      type = part;
    }
    return Assign(type, entry_.given->name, entry_.value);
  }

 private:
  void Unknown(const std::string& name, const std::string& cause = "") {
    unknown_.push_back({name, entry_.given->origin, cause});
  }

  std::optional<uint32_t> FindMember(Id type, std::string_view name) const {
    const std::optional<uint32_t> named = members_.Find(type, name);
    return named ? named : ParseIndex(name);
  }

  // Takes ".member", ".x", ".2" or "[2]" off the front.
  std::optional<uint32_t> TakeStep(Id type, std::string_view& steps) const {
    const bool bracket = steps[0] == '[';
    const size_t end =
        bracket ? steps.find(']') : std::min(steps.find_first_of(".[", 1), steps.size());
    if (end == std::string_view::npos || (!bracket && steps[0] != '.')) return std::nullopt;
    const std::string_view step = steps.substr(1, end - 1);
    steps.remove_prefix(bracket ? end + 1 : end);
    const TypeKind kind = module_.type(type).kind;
    if (kind == TypeKind::kStruct) return bracket ? std::nullopt : FindMember(type, step);
    const size_t lane =
        step.size() == 1 ? std::string_view("xyzwrgba").find(step) : std::string_view::npos;
    if (kind == TypeKind::kVector && !bracket && lane != std::string_view::npos) return lane % 4;
    return ParseIndex(step);
  }

  Status Assign(Id type, const std::string& name, const Json& value) {
    switch (module_.type(type).kind) {
      case TypeKind::kScalar:
        return AssignScalar(type, name, value);
      case TypeKind::kVector:
      case TypeKind::kMatrix:
      case TypeKind::kArray:
        return AssignItems(type, name, value);
      case TypeKind::kStruct:
        return AssignMembers(type, name, value);
      default:
        return Status::Error(Lead(entry_.given->origin) + Ticked(name) + " has type " +
                             TypeName(module_, type) + ", which cannot be baked");
    }
  }

  Status AssignPart(Id type, uint32_t index, const std::string& name, const Json& value) {
    path_.push_back(index);
    Status status = Assign(PartType(module_, type, index), name, value);
    path_.pop_back();
    return status;
  }

  Status AssignScalar(Id type_id, const std::string& name, const Json& value) {
    const ir::Type& type = module_.type(type_id);
    // A block cannot hold a bool, so compilers declare a uint in its place.
    const bool is_flag = value.is_boolean() && type.is(eval::Kind::kInt) && !type.is_signed &&
                         type.shape.width == 32;
    const std::optional<uint64_t> bits = is_flag ? value.get<bool>() : ScalarFromJson(value, type);
    if (!bits) return Mismatch(entry_, name, NumericTypeName(type), ExpectedScalar(type), value);

    std::vector<Baking::Variable>& variables = baking_.variables;
    auto variable = std::find_if(variables.begin(), variables.end(),
                                 [&](const auto& baked) { return baked.node == block_.node; });
    if (variable == variables.end()) {
      variable = variables.insert(variable, {block_.node, Printable(block_.name())});
    }
    BakedPart* part = &variable->contents;
    for (const uint32_t index : path_) part = &part->FindOrAdd(index);
    part->bits = *bits;
    return {};
  }

  Status AssignItems(Id type_id, const std::string& name, const Json& value) {
    const ir::Type& type = module_.type(type_id);
    if (type.count == 0) {
      return Status::Error(Lead(entry_.given->origin) + "the length of " + Ticked(name) +
                           " is not known; bake the specialization constant that decides it, or " +
                           "name single elements");
    }
    if (!value.is_array() || value.size() != type.count) {
      std::string expected = "an array of " + std::to_string(type.count);
      if (type.kind == TypeKind::kMatrix) {
        expected += " columns of " + std::to_string(type.shape.rows) + " numbers";
      }
      return Mismatch(entry_, name, TypeName(module_, type_id), expected, value);
    }
    for (uint32_t i = 0; i < type.count; ++i) {
      Status status = AssignPart(type_id, i, name + "[" + std::to_string(i) + "]", value[i]);
      if (!status.ok()) return status;
    }
    return {};
  }

  Status AssignMembers(Id type, const std::string& name, const Json& value) {
    if (!value.is_object()) {
      return Mismatch(entry_, name, TypeName(module_, type), "an object", value);
    }
    for (const auto& [key, item] : value.items()) {
      const std::optional<uint32_t> member = FindMember(type, key);
      const std::string inner = (name + ".").append(key);
      if (!member || *member >= module_.type(type).count) {
        Unknown(inner);
      } else if (Status status = AssignPart(type, *member, inner, item); !status.ok()) {
        return status;
      }
    }
    return {};
  }

  MemberIndex& members_;
  const ir::Module& module_;
  const Block& block_;
  const Entry& entry_;
  Baking& baking_;
  std::vector<UnknownName>& unknown_;
  std::vector<uint32_t> path_;
};

// The steps from the block to what the name means. GLSL calls the members of a block that has no
// instance name by their own names alone.
std::optional<std::string> StepsInto(const Block& block, const std::string& name) {
  for (const std::string* head : {&block.instance, &block.type_name, &block.number}) {
    if (const std::optional<std::string_view> steps = After(name, *head))
      return std::string(*steps);
  }
  const bool is_bare = block.instance.empty() && !name.empty() && (name[0] < '0' || name[0] > '9');
  return is_bare ? std::optional("." + name) : std::nullopt;
}

// A member may go without its block where nothing else has its name.
Status SetBareMember(MemberIndex& members, const Catalog& catalog, const Entry& entry,
                     Baking& baking, std::vector<UnknownName>& unknown) {
  const std::string& name = entry.given->name;
  std::vector<const Block*> blocks;
  for (const Block& block : catalog.blocks) {
    if (members.Find(block.type, name.substr(0, name.find_first_of(".["))))
      blocks.push_back(&block);
  }
  if (blocks.empty()) return {};
  if (blocks.size() > 1) {
    return Status::Error(Lead(entry.given->origin) + Ticked(name) + " is ambiguous; write " +
                         Ticked(blocks[0]->name() + "." + name) + " or " +
                         Ticked(blocks[1]->name() + "." + name));
  }
  unknown.clear();
  return MemberResolver(members, *blocks[0], entry, baking, unknown).Run("." + name);
}

// Several blocks may answer to one name, as when each entry point has its own push constants.
Status SetMembers(MemberIndex& members, const Catalog& catalog, const Entry& entry,
                  Resolution& resolution) {
  std::vector<UnknownName> unknown = {{entry.given->name, entry.given->origin}};
  for (const Block& block : catalog.blocks) {
    const std::optional<std::string> steps = StepsInto(block, entry.given->name);
    if (!steps) continue;
    std::vector<UnknownName> here;
    Status status = MemberResolver(members, block, entry, resolution.baking, here).Run(*steps);
    if (!status.ok()) return status;
    unknown = UnknownToBoth(unknown, here);
  }
  if (unknown.size() == 1 && unknown[0].name == entry.given->name && unknown[0].cause.empty()) {
    if (Status status = SetBareMember(members, catalog, entry, resolution.baking, unknown);
        !status.ok())
      return status;
  }
  resolution.unknown.insert(resolution.unknown.end(), unknown.begin(), unknown.end());
  return {};
}

Status ResolveAll(const ir::Module& module, const Catalog& catalog, const Options& options,
                  const Specialization& specialization, Resolution& resolution) {
  ConstantResolver constants(catalog);
  if (options.freeze_spec_constants) {
    constants.Freeze();
    std::ranges::copy_if(module.declarations, std::back_inserter(resolution.baking.frozen_data),
                         [&](Id id) {
                           return module[id].op == Op::OpSpecConstantDataKHR ||
                                  module[id].op == Op::OpSpecConstantStringAMDX;
                         });
  }
  if (Status status = constants.Specialize(specialization); !status.ok()) return status;
  std::vector<Entry> members;
  for (const NamedValue& given : options.values) {
    Entry entry{};
    if (Status status = ParseEntry(given, entry); !status.ok()) return status;
    const std::optional<Status> status = constants.Set(entry);
    if (status && !status->ok()) return *status;
    if (!status) members.push_back(std::move(entry));
  }
  constants.Fill(resolution.baking);
  if (members.empty()) return {};

  // The constants may decide the lengths of arrays in blocks.
  const ir::Module declared = Declared(module, resolution.baking);
  MemberIndex index(declared);
  for (const Entry& entry : members) {
    if (Status status = SetMembers(index, catalog, entry, resolution); !status.ok()) return status;
  }
  return {};
}

}  // namespace

Resolution Resolve(const ir::Module& module, const Catalog& catalog, const Options& options,
                   const Specialization& specialization) {
  Resolution resolution;
  resolution.status = ResolveAll(module, catalog, options, specialization, resolution);
  return resolution;
}

}  // namespace spvfold::bake
