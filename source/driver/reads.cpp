#include "driver/reads.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "bake/json.h"
#include "ir/annotations.h"
#include "ir/traits.h"
#include "ir/visitor.h"
#include "preshader/program.h"

namespace spvfold::driver {
namespace {

using analysis::Resource;
using analysis::Slot;

using Reads = std::map<Slot, std::set<uint32_t>>;  // The offsets of the members.

uint32_t OffsetOfMember(const ir::Module& module, const Resource& block, uint32_t member) {
  return FindDecoration(module, block.type, Decoration::Offset, member).value_or(0);
}

uint32_t MemberCount(const ir::Module& module, const Resource& resource) {
  return resource.kind == Resource::Kind::kOther ? 0 : module[resource.type].id_count;
}

// What all the modules call things. The first to give a name wins.
class Directory {
 public:
  void Add(const ir::Module& module) {
    for (const Resource& resource : analysis::ListResources(module)) {
      Entry& entry = entries_[resource.slot];
      if (entry.name.empty()) entry.name = NameOf(module, resource);
      std::set<uint32_t>& layout = entry.layouts.emplace_back();
      for (uint32_t i = 0; i < MemberCount(module, resource); ++i) {
        std::string& name =
            entry.members[*layout.insert(OffsetOfMember(module, resource, i)).first];
        if (name.empty()) name = FindName(module, resource.type, i);
      }
    }
  }

  Reads Of(const preshader::Program& program) {
    Reads reads;
    for (const auto& [source, begin, end] : program.extents) {
      const Slot slot = preshader::SlotOf(program.sources[source]);
      for (const std::set<uint32_t>& layout : entries_[slot].layouts) {
        auto first = layout.upper_bound(begin);
        if (first != layout.begin()) --first;
        reads[slot].insert(first, layout.lower_bound(end));
      }
    }
    return reads;
  }

  bake::Json ToJson(const Reads& reads) {
    const auto or_null = [](const std::string& name) {
      return name.empty() ? bake::Json() : bake::Json(name);
    };
    bake::Json list = bake::Json::array();
    for (const auto& [slot, offsets] : reads) {
      Entry& entry = entries_[slot];
      bake::Json& item =
          list.emplace_back(slot.bound ? bake::Json{{"set", slot.set}, {"binding", slot.binding}}
                                       : bake::Json{{"push_constants", true}});
      item["name"] = or_null(entry.name);
      for (const uint32_t offset : offsets)
        item["members"].push_back({{"name", or_null(entry.members[offset])}, {"offset", offset}});
    }
    return list;
  }

 private:
  struct Entry {
    std::string name;
    std::map<uint32_t, std::string> members;  // By offset.
    std::vector<std::set<uint32_t>> layouts;  // The offsets in each declaration.
  };

  std::map<Slot, Entry> entries_;
};

Reads ReadsOf(const ir::Module& module) {
  std::map<uint32_t, Resource> resources;
  for (const Resource& resource : analysis::ListResources(module))
    resources.emplace(resource.variable.index, resource);
  Reads reads;
  const auto note = [&](ir::Id user, const Resource& resource) {
    std::set<uint32_t>& offsets = reads[resource.slot];
    const ir::Id index = module.operand(user, 1);
    const uint32_t count = MemberCount(module, resource);
    const bool one = ir::IsAccessChain(module[user].op) && module[index].op == Op::OpConstant;
    for (uint32_t i = one ? module.literal(index, 0) : 0; i < count; i = one ? count : i + 1)
      offsets.insert(OffsetOfMember(module, resource, i));
  };
  for (const ir::Function& function : module.functions) {
    ForEachNode(module, function.body, [&](ir::Id id) {
      for (const uint32_t word : module.operand_words(id)) {
        const auto found = resources.find(word);
        if (found != resources.end()) note(id, found->second);
      }
    });
  }
  return reads;
}

}  // namespace

std::vector<std::string> DescribeReads(std::span<const Input* const> inputs,
                                       std::span<const std::vector<uint32_t>> results,
                                       std::span<const uint32_t> preshader) {
  Directory directory;
  for (const Input* input : inputs) directory.Add(input->module());
  std::vector<Reads> reads;
  for (const std::vector<uint32_t>& words : results) {
    ir::Module module;
    const bool read = Read(words, binary::Bodies::kBlocks, module).status.ok();
    if (read) directory.Add(module);
    reads.push_back(read ? ReadsOf(module) : Reads());
  }
  bake::Json object = {{"reads", nullptr}};
  if (preshader::Program program; !preshader.empty() && ReadProgram(preshader, program).ok())
    object["preshader_reads"] = directory.ToJson(directory.Of(program));
  std::vector<std::string> texts;
  for (const Reads& own : reads) {
    object["reads"] = directory.ToJson(own);
    texts.push_back(bake::ToText(object));
  }
  return texts;
}

}  // namespace spvfold::driver
