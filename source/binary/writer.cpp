#include "binary/writer.h"

#include <utility>

#include "binary/emitter.h"
#include "binary/function_writer.h"
#include "grammar/first_word.h"
#include "ir/annotations.h"
#include "ir/constants.h"

namespace spvfold::binary {
namespace {

using ir::Annotation;
using ir::Attributes;
using ir::Id;
using ir::Node;
using Words = std::span<const uint32_t>;

// Functions are written first, because that shows which globals are needed.
class Writer {
 public:
  Writer(ir::Module& module, uint32_t max_bound)
      : module_(module), out_(module), max_bound_(max_bound) {}

  std::optional<std::vector<uint32_t>> Run() {
    out_.words.reserve(2 * module_.words.size());
    FunctionWriter functions(module_, out_);
    for (const ir::Function& function : module_.functions) {
      if (function.live) functions.Write(function);
    }
    out_.EndBodies();
    for (const Id id : module_.trailer) out_.Write(id);
    const Arena<uint32_t> bodies = std::exchange(out_.words, {});
    FindUsedGlobals();

    out_.words.reserve(module_.words.size());
    Append(module_.words.first(grammar::kHeaderWords));
    for (const Id id : module_.preamble) WritePreamble(id);
    WriteAnnotations(/*names=*/true);
    for (const Id id : module_.processed) WritePreamble(id);
    WriteAnnotations(/*names=*/false);
    if (module_.addressing == AddressingModel::PhysicalStorageBuffer64) WriteAliasing();
    WriteDeclarations();

    out_.words[3] = out_.bound();
    if (out_.overflowed || out_.bound() > std::max(max_bound_, module_.words[3]))
      return std::nullopt;
    std::vector<uint32_t> words;
    words.reserve(out_.words.size() + bodies.size());
    for (const Words part : {out_.words.view(), bodies.view()})
      words.insert(words.end(), part.begin(), part.end());
    return words;
  }

 private:
  void Append(Words words) { out_.words.Append(words); }

  bool IsDroppedFromInterface(Id variable) const {
    return module_[variable].has(Node::kOnlyIfUsed) && !out_.HasId(variable);
  }

  void Use(Id id) {
    if (module_[id].type) out_.IdOf(module_[id].type);
    for (const uint32_t operand : module_.operand_words(id)) {
      if (module_[id].op != Op::OpEntryPoint || !IsDroppedFromInterface({operand})) {
        out_.IdOf({operand});
      }
    }
  }

  void Keep(Id id) {
    if (grammar::Info(module_[id].op).has_result) {
      out_.IdOf(id);
    } else {
      Use(id);
    }
  }

  void FindUsedGlobals() {
    for (const Id id : module_.preamble) Keep(id);
    for (const Id id : module_.pinned) Keep(id);
    for (const Id id : module_.declarations) {
      if (!out_.HasId(id) && AlwaysSurvives(module_, id)) Keep(id);
    }
    for (size_t next = 0; next < out_.used_globals().size();) Use(out_.used_globals()[next++]);
  }

  void WritePreamble(Id id) {
    const Words words = module_.instruction(module_.source(id).offset);
    if (module_[id].op != Op::OpEntryPoint) return Append(words);
    const uint32_t interface_size = module_[id].id_count - 1;
    operands_.assign(words.begin() + 1, words.end() - interface_size);
    for (uint32_t i = 1; i <= interface_size; ++i) {
      const Id variable = module_.operand(id, i);
      if (!IsDroppedFromInterface(variable)) operands_.push_back(out_.IdOf(variable));
    }
    for (const Id variable : module_.added_blocks) {
      if (module_.lists_all_globals() && out_.HasId(variable) &&
          std::ranges::count(module_.operand_words(id), variable.index) == 0)
        operands_.push_back(out_.IdOf(variable));
    }
    out_.Write(Op::OpEntryPoint, operands_);
  }

  bool IsName(const Annotation& annotation) const {
    const Op op = grammar::OpcodeOf(module_.words[annotation.offset]);
    return op == Op::OpName || op == Op::OpMemberName;
  }

  void WriteAnnotation(const Annotation& annotation, uint32_t target) {
    const Words words = module_.instruction(annotation.offset);
    if (annotation.group_member == Annotation::kOwnMember) {
      Append(words);
      out_.words[out_.words.size() - words.size() + 1] = target;
      return;
    }
    const bool string = grammar::OpcodeOf(words[0]) == Op::OpDecorateString;
    operands_ = {target, annotation.group_member};
    operands_.insert(operands_.end(), words.begin() + 2, words.end());
    out_.Write(string ? Op::OpMemberDecorateString : Op::OpMemberDecorate, operands_);
  }

  void WriteAnnotations(bool names) {
    for (const Annotation& annotation : module_.annotations) {
      const Id target = annotation.target;
      if (out_.HasId(target) && module_[target].has(Node::kGlobal) && IsName(annotation) == names) {
        WriteAnnotation(annotation, out_.IdOf(target));
      }
    }
    for (const auto& [target, op, operands] : module_.added_annotations) {
      if (!out_.HasId(target) || (op == Op::OpName || op == Op::OpMemberName) != names) continue;
      operands_ = {out_.IdOf(target)};
      operands_.insert(operands_.end(), operands.begin(), operands.end());
      out_.Write(op, operands_);
    }
    for (const auto& [node, id] : out_.annotated()) {
      if (!names) WriteAttributes(module_[node].attributes, id);
      if (!module_[node].has(Node::kAnnotated)) continue;
      for (uint32_t i = module_.source(node).annotation; i != 0; i = module_.annotations[i].next) {
        const Annotation& annotation = module_.annotations[i];
        const std::optional<ir::Decorated> decoration = ReadDecoration(module_, annotation);
        Attributes written;
        if (names ? IsName(annotation) : decoration && !AddAttribute(*decoration, written)) {
          WriteAnnotation(annotation, id);
        }
      }
    }
  }

  // Older validators want every variable that holds buffer references to say whether they alias.
  void WriteAliasing() {
    for (const ir::Function& function : module_.functions) {
      for (const Id variable : function.variables) {
        Id type = module_.type_of(variable).element;
        while (module_.type(type).has_reference &&
               module_.type(type).kind == ir::Type::Kind::kArray)
          type = module_.type(type).element;
        if (!out_.HasId(variable) || module_[variable].has(Node::kAnnotated) ||
            !module_.type(type).has_reference || module_.type(type).aggregate()) {
          continue;
        }
        out_.Write(Op::OpDecorate,
                   {out_.IdOf(variable), static_cast<uint32_t>(Decoration::AliasedPointer)});
      }
    }
  }

  void WriteAttributes(Attributes attributes, uint32_t id) {
    for (const auto& [bit, kind] : ir::kAttributeDecorations) {
      if (!attributes.has(bit)) continue;
      operands_ = {id, static_cast<uint32_t>(kind)};
      if (bit == Attributes::kHasRounding) operands_.push_back(attributes.rounding);
      if (bit == Attributes::kHasFastMath) operands_.push_back(FastMathMask(attributes.fast_math));
      out_.Write(Op::OpDecorate, operands_);
    }
  }

  // Only Fast can grant a flag that the module has no capability for.
  uint32_t FastMathMask(ir::Permissions permissions) const {
    const uint32_t mask = ir::ToFastMathMask(permissions);
    if (module_.Has(Capability::FloatControls2)) return mask;
    if (permissions == ir::kFastMath) return FPFastMathMode::kFast;
    const uint32_t intel = FPFastMathMode::kAllowContract | FPFastMathMode::kAllowReassoc;
    return mask & ~FPFastMathMode::kAllowTransform &
           ~(module_.Has(Capability::FPFastMathModeINTEL) ? 0 : intel);
  }

  bool IsFromInput(Id id) const { return module_[id].origin == id; }

  // A new global is written just before the first that needs it. New ones nest no deeper than
  // types.
  void WriteDeclaration(Id id) {
    if (written_[id.index]) return;
    written_[id.index] = true;
    if (module_[id].type && !IsFromInput(module_[id].type)) WriteDeclaration(module_[id].type);
    for (const uint32_t operand : module_.operand_words(id)) {
      // A baked constant may have become an equal one that the input declares later. So may the
      // type of a member that has been added to a block.
      if (!IsFromInput({operand}) || module_[Id{operand}].has(Node::kConstant) ||
          module_.type({operand}).numeric)
        WriteDeclaration({operand});
    }
    out_.WriteLine(id);
    out_.Write(id);
  }

  void WriteDeclarations() {
    written_.resize(module_.size());
    for (const Id id : module_.declarations) {
      if (out_.HasId(id) || !grammar::Info(module_[id].op).has_result) WriteDeclaration(id);
    }
    for (size_t next = 0; next < out_.used_globals().size();) {
      const Id id = out_.used_globals()[next++];
      if (!IsFromInput(id)) WriteDeclaration(id);
    }
    out_.EndLine();
  }

  ir::Module& module_;
  Emitter out_;
  uint32_t max_bound_;
  std::vector<bool> written_;
  std::vector<uint32_t> operands_;
};

}  // namespace

bool AlwaysSurvives(const ir::Module& module, Id id) {
  const Node& node = module[id];
  switch (node.op) {
    case Op::OpVariable:
      return !node.has(Node::kOnlyIfUsed);
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse:
    case Op::OpSpecConstant:
      // Of two that were merged, reflection can tell one from the other only by a name.
      return module.canonical(id) == id || !FindName(module, id).empty() ||
             !FindName(module, module.canonical(id)).empty();
    case Op::OpSpecConstantComposite:
    case Op::OpSpecConstantCompositeReplicateEXT:
    case Op::OpSpecConstantOp:
      return node.has(Node::kAnnotated);
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
    case Op::OpConstant:
    case Op::OpConstantComposite:
    case Op::OpConstantCompositeReplicateEXT:
    case Op::OpConstantNull:
    case Op::OpUndef:
      return FindDecoration(module, id, Decoration::BuiltIn).has_value();
    default:
      // Of the others, only types may go.
      return node.type || !grammar::Info(node.op).has_result;
  }
}

std::optional<std::vector<uint32_t>> Write(ir::Module& module, uint32_t max_bound) {
  // A Scope switches on this constant, which must exist before ids are handed out.
  ir::IndexConstant(module, 0);
  return Writer(module, max_bound).Run();
}

}  // namespace spvfold::binary
