#include "ir/checker.h"

#include <algorithm>
#include <map>
#include <vector>

#include "grammar/families.h"
#include "ir/loop_shape.h"
#include "ir/printer.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::ir {
namespace {

using enum Op;

// Blocks by number. 0 is the block that cannot be reached, and 1 the root.
class DominatorTree {
 public:
  // Jumps double in length as in a skew-binary list, so a search takes logarithmic time.
  uint32_t Add(uint32_t parent) {
    const Block up = blocks_[parent];
    const Block far = blocks_[up.jump];
    const bool doubles = up.depth - far.depth == far.depth - blocks_[far.jump].depth;
    blocks_.push_back({parent, doubles ? far.jump : parent, up.depth + 1});
    return static_cast<uint32_t>(blocks_.size() - 1);
  }

  bool Dominates(uint32_t a, uint32_t b) const {
    while (blocks_[b].depth > blocks_[a].depth) {
      b = blocks_[blocks_[b].jump].depth >= blocks_[a].depth ? blocks_[b].jump : blocks_[b].parent;
    }
    return a == b;
  }

  uint32_t Common(uint32_t a, uint32_t b) const {
    if (a == 0 || b == 0) return a + b;
    while (!Dominates(a, b))
      a = Dominates(blocks_[a].jump, b) ? blocks_[a].parent : blocks_[a].jump;
    return a;
  }

 private:
  struct Block {
    uint32_t parent;
    uint32_t jump;
    uint32_t depth;
  };
  std::vector<Block> blocks_ = {{0, 0, 0}, {1, 1, 0}};
};

bool TypesAgree(const Module& module, Id id) {
  const Op op = module[id].op;
  const Id type = module[id].type;
  const auto of = [&](uint32_t i) { return module[module.operand(id, i)].type; };
  const auto all = [&](uint32_t first, auto test) {
    for (uint32_t i = first; i < module[id].id_count; ++i) {
      if (!test(of(i))) return false;
    }
    return true;
  };
  const auto same = [&](Id other) { return other == type; };
  const auto part = [&](Id whole) {
    for (const uint32_t index : module.literals(id)) {
      if (module.type(whole).count == 0) return Id{};
      whole = PartType(module, whole, index);
    }
    return whole ? whole : id;
  };
  if (op == OpPhi || op == OpCopyObject || op == OpFNegate || op == OpFAdd || op == OpFSub ||
      op == OpFMul || op == OpFDiv) {
    return all(0, same);
  }
  if (op == OpIAdd || op == OpISub || op == OpIMul || grammar::kBitwiseLogic.Has(op)) {
    return all(0, [&](Id other) { return module.type(other).shape == module.type(type).shape; });
  }
  if (op == OpSelect) return all(1, same);
  if (op == OpLoad) return !module.type(of(0)).element || same(module.type(of(0)).element);
  if (op == OpCompositeExtract) return !part(of(0)) || same(part(of(0)));
  if (op == OpCompositeInsert) return same(of(1)) && (!part(type) || part(type) == of(0));
  return op != If || module.type(of(0)).is(eval::Kind::kBool);
}

class Checker : public Visitor<Checker> {
 public:
  Checker(const Module& module, Dialect form)
      : Visitor(module), form_(form), homes_(module.size()) {}

  std::string Run(const Function& function) {
    root_ = block_ = tree_.Add(1);
    for (const Id id : function.parameters) Define(id);
    for (const Id id : function.variables) Define(id);
    if (function.structured) {
      VisitRegion(function.body);
    } else {
      ForEachNode(module_, function.body, [&](Id id) { Define(id); });
      ForEachNode(module_, function.body, [&](Id id) { UseOperands(id); });
    }
    return fault_.empty() ? "" : fault_ + "\n" + Print(module_, function, culprit_);
  }

  void VisitRegion(RegionId region) {
    Visitor::VisitRegion(region);
    Require(block_ == 0, module_.last(region), "a region does not end in an exit or a terminator");
  }

  void VisitPhi(Id phi) {
    Define(phi);
    Require(module_[phi].op == OpPhi && TypesAgree(module_, phi), phi, "a phi's types differ");
  }

  void VisitNode(Id id) {
    Require(block_ != 0, id, "a node cannot be reached");
    Require(module_[id].op != OpPhi, id, "a phi belongs to no label");
    Require(TypesAgree(module_, id), id, "types do not agree");
    UseOperands(id);
    Define(id);
    if (module_[id].op == Exit) Leave(id);
    if (module_[id].op == Exit || HasTrait(module_[id].op, kTerminator)) block_ = 0;
  }

  void VisitConstruct(Id id) {
    VisitNode(id);
    const Construct construct = module_.construct(id);
    const uint32_t header = block_;
    const bool loop = module_[id].op == Loop;
    open_.push_back(id);
    labels_[construct.merge] = {open_.size()};
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      const LabelId entry = module_[construct.region(i)].entry;
      if (entry) labels_[entry] = {open_.size()};
      if (entry && module_.IsEntered(id, i)) Take(id, {entry, 0});
    }
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      const LabelId entry = module_[construct.region(i)].entry;
      const uint32_t from = !entry || (loop && i == 0) ? header : Close(id, entry);
      // A loop that never repeats is written with a back edge that nothing reaches.
      const bool formal = loop && from == 0 && module_[construct.region(i)].nodes.size == 1;
      block_ = from != 0 || formal ? tree_.Add(formal ? header : from) : 0;
      VisitRegion(construct.region(i));
    }
    if (loop) Close(id, module_[construct.region(0)].entry);
    Require(!loop || form_ == Dialect::kScoped || HasPlainContinuing(module_, id), id,
            "the continue construct does not end in a plain back edge");
    const uint32_t from = Close(id, construct.merge);
    block_ = from != 0 ? tree_.Add(from) : 0;
    open_.pop_back();
  }

 private:
  struct OpenLabel {
    size_t depth = 0;  // Of its construct in `open_`, plus 1.
    uint32_t dominator = 0;
    std::vector<uint32_t> edges;
  };

  void Require(bool holds, Id id, const char* fault) {
    if (holds || !fault_.empty()) return;
    fault_ = fault;
    culprit_ = id;
  }

  void Define(Id id) {
    Require(homes_[id] == 0 && !module_[id].has(Node::kGlobal), id, "a node stands in two places");
    homes_[id] = block_;
  }

  void Use(Id user, Id value) {
    const uint32_t home = homes_.Get(value);
    Require(value && (module_[value].has(Node::kGlobal) ||
                      (home >= root_ && tree_.Dominates(home, block_))),
            user, "an operand does not dominate its use");
  }

  void UseOperands(Id id) {
    for (const uint32_t operand : module_.operand_words(id)) Use(id, {operand});
  }

  void Take(Id from, ir::Exit exit) {
    OpenLabel& label = labels_[exit.label];
    label.dominator = tree_.Common(label.dominator, block_);
    label.edges.push_back(exit.edge);
    for (const Id phi : module_.ids(module_[exit.label].phis))
      Use(phi, module_.operand(phi, exit.edge));
    Require(exit.edge < module_[exit.label].edges, from,
            "an exit takes an edge that its label lacks");
  }

  void Leave(Id id) {
    const ir::Exit exit = module_.exit(id);
    if (!labels_.contains(exit.label))
      return Require(false, id, "an exit names no label around it");
    Take(id, exit);
    const size_t depth = labels_[exit.label].depth;
    const Id owner = open_[depth - 1];
    const Construct construct = module_.construct(owner);
    const bool continues =
        module_[owner].op == Loop && exit.label == module_[construct.region(1)].entry;
    const bool breaks = module_[owner].op != If && exit.label == construct.merge;
    Require(continues || breaks || depth == open_.size(), id,
            "only its own regions may exit to this label");
    for (size_t inner = depth; inner < open_.size(); ++inner) {
      const Op op = module_[open_[inner]].op;
      Require(op != Loop || !continues, id, "a continue leaves an inner loop");
      Require(form_ == Dialect::kScoped || op == If || (op != Loop && module_[owner].op == Loop),
              id, "an exit leaves several constructs at once");
    }
  }

  // Gives the block that dominates all its edges.
  uint32_t Close(Id construct, LabelId id) {
    OpenLabel label = std::move(labels_[id]);
    labels_.erase(id);
    std::ranges::sort(label.edges);
    Require(label.edges.size() == module_[id].edges &&
                std::ranges::adjacent_find(label.edges) == label.edges.end(),
            construct, "a label's edges are not each taken once");
    return label.dominator;
  }

  Dialect form_;
  DominatorTree tree_;
  SideTable<uint32_t> homes_;  // Blocks.
  std::map<LabelId, OpenLabel> labels_;
  std::vector<Id> open_;  // Constructs.
  uint32_t root_ = 0;     // The function's first block.
  uint32_t block_ = 0;
  std::string fault_;
  Id culprit_;
};

}  // namespace

std::string Check(const Module& module, Dialect form) {
  Checker checker(module, form);
  for (const Function& function : module.functions) {
    std::string fault = function.live ? checker.Run(function) : "";
    if (!fault.empty()) return fault;
  }
  return "";
}

}  // namespace spvfold::ir
