#include "bake/code_key.h"

#include <utility>

#include "binary/reader.h"
#include "binary/writer.h"
#include "grammar/families.h"
#include "ir/annotations.h"
#include "ir/visitor.h"

namespace spvfold::bake {
namespace {

using ir::Id;
using Words = std::span<const uint32_t>;

// Numbers the nodes as they are first mentioned. Every list in the key starts with its length.
class KeyWriter {
 public:
  explicit KeyWriter(const ir::Module& module) : module_(module), numbers_(module.size()) {}

  std::vector<uint32_t> Run() {
    key_ = {0, module_.words[1]};  // No module starts with 0.
    for (const std::vector<Id>* section : {&module_.preamble, &module_.processed}) {
      // The IR does not hold the literals of these.
      List(*section, [&](Id id) {
        Append(module_.instruction(module_.source(id).offset));
        Define(id);
      });
    }
    // Decorations name these by their ids.
    List(module_.pinned, [&](Id id) {
      key_.push_back(module_.source(id).result);
      Mention(id);
    });
    List(module_.trailer, [&](Id id) { Define(id); });
    std::vector<Id> nodes;
    for (const Id id : module_.declarations) {
      if (binary::AlwaysSurvives(module_, id)) nodes.push_back(id);
    }
    List(nodes, [&](Id id) { Mention(id); });
    nodes.clear();
    for (const ir::Function& function : module_.functions) {
      nodes.push_back(function.node);
      nodes.insert(nodes.end(), function.parameters.begin(), function.parameters.end());
      nodes.insert(nodes.end(), function.variables.begin(), function.variables.end());
      ForEachNode(module_, function.body, [&](Id id) { nodes.push_back(id); });
    }
    List(nodes, [&](Id id) { Define(id); });
    for (size_t next = 0; next < globals_.size();) Define(globals_[next++]);
    return std::move(key_);
  }

 private:
  template <typename Write>
  void List(const std::vector<Id>& ids, const Write& write) {
    key_.push_back(static_cast<uint32_t>(ids.size()));
    for (const Id id : ids) write(id);
  }

  void Append(Words words) {
    key_.push_back(static_cast<uint32_t>(words.size()));
    key_.insert(key_.end(), words.begin(), words.end());
  }

  void Mention(Id id) {
    if (id && numbers_[id] == 0) {
      numbers_[id] = ++count_;
      if (module_[id].has(ir::Node::kGlobal) || module_[id].op == Op::OpLine)
        globals_.push_back(id);
    }
    key_.push_back(numbers_[id]);
  }

  void Define(Id id) {
    const ir::Node& node = module_[id];
    Mention(id);
    key_.insert(key_.end(), {static_cast<uint32_t>(node.op), node.id_count});
    Mention(node.type);
    for (const uint32_t operand : module_.operand_words(id)) Mention({operand});
    Append(module_.literals(id));

    const bool is_constant = grammar::kPlainConstants.Has(node.op);
    Mention(is_constant ? Id{} : module_.source(id).line);
    for (uint32_t i = module_.source(id).annotation; i != 0; i = module_.annotations[i].next) {
      const ir::Annotation& annotation = module_.annotations[i];
      if (is_constant && !ReadDecoration(module_, annotation)) continue;
      const Words words = module_.instruction(annotation.offset);
      key_.insert(key_.end(), {words[0], annotation.group_member});
      Append(words.subspan(2));
    }
    key_.push_back(0);
  }

  const ir::Module& module_;
  ir::SideTable<uint32_t> numbers_;
  uint32_t count_ = 0;
  std::vector<Id> globals_;  // In the order of their numbers.
  std::vector<uint32_t> key_;
};

}  // namespace

std::vector<uint32_t> CodeKey(Words words) {
  ir::Module module;
  const binary::Reading reading = Read(words, binary::Bodies::kBlocks, module);
  // Where the reader cannot tell ids from literals, only the same words are the same code.
  if (!reading.status.ok() || !reading.unsupported.empty() || module.has_sealed) {
    return {words.begin(), words.end()};
  }
  return KeyWriter(module).Run();
}

}  // namespace spvfold::bake
