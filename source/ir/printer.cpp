#include "ir/printer.h"

#include <map>
#include <set>
#include <sstream>

#include "eval/format.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/visitor.h"

namespace spvfold::ir {
namespace {

constexpr std::pair<Attributes::Bit, const char*> kMarks[] = {
    {Attributes::kRelaxed, "relaxed"},          {Attributes::kNonUniform, "nonuniform"},
    {Attributes::kNoContraction, "precise"},    {Attributes::kFeedsPrecise, "feeds-precise"},
    {Attributes::kFeedsInvariant, "invariant"}, {Attributes::kPinned, "pinned"},
};

std::string OpcodeText(Op op) {
  const std::string name = grammar::Info(op).known() ? grammar::Info(op).name : "?";
  return name.starts_with("Op") ? name.substr(2) : name;
}

class Printer : public Visitor<Printer> {
 public:
  Printer(const Module& module, Id marked) : Visitor(module), marked_(marked) {}

  std::string Run(const Function& function) {
    std::string parameters;
    for (const Id id : function.parameters) {
      parameters +=
          (parameters.empty() ? "" : ", ") + Value(id) + ": " + TypeName(module_[id].type);
    }
    Line({}, "function " + Value(function.node) + "(" + parameters + ")");
    ++depth_;
    for (const Id variable : function.variables) VisitNode(variable);
    Visitor::VisitRegion(function.body);
    return std::move(text_);
  }

  void VisitNode(Id id) {
    const Node& node = module_[id];
    if (node.op == Op::Exit) {
      return Line(id, "exit " + Name(module_.exit(id).label) + " edge " +
                          std::to_string(module_.exit(id).edge));
    }
    std::string line = grammar::Info(node.op).has_result ? Value(id) : "";
    if (node.type) line += ": " + TypeName(node.type);
    line += (line.empty() ? "" : " = ") + OpcodeText(node.op);
    for (const uint32_t operand : module_.operand_words(id)) line += " " + Value({operand});
    const bool plain = node.op != Op::OpPhi && node.op != Op::OpVariable;
    const uint32_t mask =
        node.has(Node::kInterleaved) ? (node.id_count + node.literal_count + 32) / 33 : 0;
    for (uint32_t i = 0; plain && i + mask < node.literal_count; ++i) {
      line += " #" + std::to_string(module_.literal(id, i));
    }
    for (const auto& [bit, name] : kMarks)
      line += node.attributes.has(bit) ? std::string(" ") + name : "";
    Line(id, line);
  }

  void VisitConstruct(Id id) {
    constexpr const char* kNames[] = {"if", "switch", "loop", "scope"};
    const Op op = module_[id].op;
    const Construct construct = module_.construct(id);
    const std::string subject =
        module_[id].id_count != 0 ? " " + Value(module_.operand(id, 0)) : "";
    Line(id, kNames[static_cast<int>(op) - static_cast<int>(Op::If)] + subject + " until " +
                 Name(construct.merge));
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      const LabelId entry = module_[construct.region(i)].entry;
      const std::string heading = Heading(id, i) + (entry ? " at " + Name(entry) : "");
      if (!heading.empty()) Line({}, heading);
      ++depth_;
      VisitRegion(construct.region(i));
      --depth_;
    }
  }

 private:
  std::string Heading(Id id, uint32_t region) const {
    if (module_[id].op == Op::Loop) return region == 0 ? "body" : "continuing";
    if (module_[id].op != Op::Switch) return region == 0 ? "" : "else";
    std::string heading = "case";
    for (uint32_t i = 0; i < module_.case_count(id); ++i) {
      const SwitchCase entry = module_.switch_case(id, i);
      if (entry.region == region) heading += " " + std::to_string(entry.value);
    }
    return heading + (module_.literal(id, SwitchCase::kDefaultLiteral) == region ? " default" : "");
  }

  void Line(Id id, const std::string& line) {
    text_ += std::string(2 * depth_, ' ') + line + (id && id == marked_ ? "  <--" : "") + "\n";
  }

  std::string Name(LabelId label) {
    return "L" + std::to_string(labels_.emplace(label, labels_.size() + 1).first->second);
  }

  std::string TypeName(Id id, int depth = 0) const {
    const Type& type = module_.type(id);
    if (type.kind == Type::Kind::kScalar) {
      const char* const kind = type.is(eval::Kind::kInt) ? (type.is_signed ? "i" : "u") : "f";
      return type.is(eval::Kind::kBool) ? "bool" : kind + std::to_string(type.shape.width);
    }
    if (!type.element || depth > 8)
      return OpcodeText(module_[id].op)
          .substr(OpcodeText(module_[id].op).starts_with("Type") ? 4 : 0);
    const std::string element = TypeName(type.element, depth + 1);
    const std::string count = type.count != 0 ? std::to_string(type.count) : "";
    return type.kind == Type::Kind::kPointer ? "*" + element
           : type.numeric                    ? element + "x" + count
                                             : element + "[" + count + "]";
  }

  std::string Constant(Id id) {
    const Type& type = module_.type_of(id);
    std::ostringstream text;
    if (type.kind != Type::Kind::kScalar) {
      for (const uint32_t part : module_.operand_words(id))
        text << (text.tellp() > 0 ? ", " : "") << Value({part});
      return "(" + text.str() + ")";
    }
    const uint64_t bits = ScalarBits(module_, id);
    if (type.is(eval::Kind::kBool)) return bits != 0 ? "true" : "false";
    if (type.is(eval::Kind::kFloat)) {
      text << eval::ToDouble(bits, type.shape.width);
    } else if (type.is_signed) {
      text << static_cast<int64_t>(eval::SignExtend(bits, type.shape.width));
    } else {
      text << bits;
    }
    return text.str();
  }

  // A name stands only for the first value that has it.
  std::string Value(Id id) {
    if (!id || id.index >= module_.size()) return "%?";
    if (module_[id].has(Node::kConstant)) return Constant(id);
    if (module_[id].op == Op::OpUndef && module_[id].has(Node::kGlobal)) return "undef";
    std::string& name = values_[id];
    if (name.empty()) {
      name = FindName(module_, id);
      name = name.substr(0, name.find('('));
      if (name.empty() || !taken_.insert(name).second) name = std::to_string(++numbered_);
    }
    return "%" + name;
  }

  Id marked_;
  std::string text_;
  size_t depth_ = 0;
  uint32_t numbered_ = 0;
  std::map<Id, std::string> values_;
  std::set<std::string> taken_;
  std::map<LabelId, size_t> labels_;
};

}  // namespace

std::string Print(const Module& module, const Function& function, Id marked) {
  return Printer(module, marked).Run(function);
}

std::string Print(const Module& module) {
  std::string text;
  for (const Function& function : module.functions) {
    if (function.live) text += Print(module, function);
  }
  return text;
}

}  // namespace spvfold::ir
