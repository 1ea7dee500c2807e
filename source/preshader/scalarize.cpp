#include "preshader/scalarize.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/block_layout.h"
#include "analysis/lanes.h"
#include "grammar/families.h"
#include "grammar/first_word.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/new_block.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "ir/visitor.h"
#include "preshader/formulas.h"
#include "preshader/program.h"

namespace spvfold::preshader {
namespace {

using enum Op;
using enum Kind;
using ir::Id;
using ir::Module;

// The blocks that are read, each as rows of four words whatever it holds.
class Sources {
 public:
  Sources(Module& module, Formulas& out) : module_(module), out_(out) {}

  // `extent` is past the last byte that `offset` may reach.
  Id Load(const Module& shader, Id variable, Id offset, uint32_t extent) {
    const bool pushed = shader.type_of(variable).storage == StorageClass::PushConstant;
    const StorageClass storage = pushed ? StorageClass::PushConstant : StorageClass::Uniform;
    const auto find = [&](Decoration kind) {
      return FindDecoration(shader, variable, kind).value_or(0);
    };
    Source& source = sources_[{storage == StorageClass::Uniform, find(Decoration::DescriptorSet),
                               find(Decoration::Binding)}];
    if (!source.variable) {
      std::string name = FindName(shader, variable);
      if (name.empty()) name = FindName(shader, shader.type_of(variable).element);
      source.array = AddArrayType(module_, VectorType(module_, out_.Type(kWord), 4), 1, 16);
      const bool buffer =
          shader.type_of(variable).storage == StorageClass::StorageBuffer ||
          FindDecoration(shader, shader.type_of(variable).element, Decoration::BufferBlock);
      source.variable = AddBlock(module_, {storage,
                                           buffer ? Decoration::BufferBlock : Decoration::Block,
                                           find(Decoration::DescriptorSet),
                                           find(Decoration::Binding),
                                           /*read_only=*/buffer,
                                           name,
                                           {{source.array}}});
    }
    source.rows = std::max(source.rows, (extent + 15) / 16);
    module_.set_operand(source.array, 1, Word(source.rows));
    const Id row = out_.Emit(OpShiftRightLogical, kWord, {offset, Word(4)});
    const Id word = out_.Emit(OpBitFieldUExtract, kWord, {offset, Word(2), Word(2)});
    const Id pointer = PointerType(module_, storage, out_.Type(kWord));
    return out_.Emit(OpLoad, kWord,
                     {out_.Emit(OpAccessChain, pointer, {source.variable, Word(0), row, word})});
  }

 private:
  struct Source {
    Id array;
    Id variable;
    uint32_t rows = 0;
  };

  Id Word(uint32_t value) const { return out_.Constant(kWord, value); }

  Module& module_;
  Formulas& out_;
  std::map<std::tuple<bool, uint32_t, uint32_t>, Source> sources_;
};

// Copies the uniform nodes of one stage, lane by lane.
class Copier {
 public:
  Copier(const Shader& stage, Module& module, Formulas& out, Sources& sources)
      : from_(stage.editor.module()),
        uniformity_(stage.uniformity),
        to_(module),
        out_(out),
        sources_(sources) {}

  void CopyAll(std::span<const Id> values) {
    ir::SideTable<bool> needed;
    const auto need_operands = [&](Id id) {
      for (const uint32_t operand : from_.operand_words(id))
        needed[uniformity_.Owner({operand})] = true;
    };
    for (const Id value : values) needed[uniformity_.Owner(value)] = true;
    const std::vector<Id>& owners = uniformity_.owners();
    for (auto id = owners.rbegin(); id != owners.rend(); ++id) {
      if (!needed[*id]) continue;
      need_operands(*id);
      need_operands(uniformity_.Chooser(*id));
      if (!ir::IsConstruct(from_[*id].op)) continue;
      const ir::Construct construct = from_.construct(*id);
      for (uint32_t i = 0; i < construct.region_count; ++i)
        ForEachNode(from_, construct.region(i), need_operands);
      for (const Id phi : from_.ids(from_[construct.merge].phis)) need_operands(phi);
    }
    for (const Id id : owners) {
      if (needed[id]) Copy(id);
    }
  }

  // What is undefined is 0.
  const Lanes& Of(Id id) {
    const auto [found, fresh] = values_.try_emplace(id);
    if (!fresh) return found->second;
    eval::Value constant{from_.type_of(id).shape, {}};
    ReadConstant(from_, id, constant);
    found->second.shape = constant.shape;
    for (int lane = 0; lane < std::max(constant.shape.lanes(), 1); ++lane)
      found->second.ids.push_back(
          out_.Constant(Formulas::KindOf(constant.shape), constant.lanes[lane]));
    return found->second;
  }

 private:
  void Copy(Id id) {
    const Op op = from_[id].op;
    if (ir::IsConstruct(op)) return CopyConstruct(id);
    if (op == Exit)
      return out_.nodes.push_back(
          to_.AddExit({labels_.at(from_.exit(id).label), from_.exit(id).edge}));
    if (ir::IsAccessChain(op)) return;
    Lanes lanes = op == OpLoad                  ? Load(id)
                  : op == OpPhi                 ? Choose(id)
                  : grammar::kLaneMoves.Has(op) ? Move(id)
                                                : Compute(id);
    values_[id] = std::move(lanes);
  }

  Lanes Compute(Id id) {
    std::vector<Lanes> operands;
    for (const uint32_t operand : from_.operand_words(id)) operands.push_back(Of({operand}));
    return out_.Apply(from_[id].op, from_.type_of(id).shape, operands);
  }

  Lanes Move(Id id) {
    Lanes lanes{from_.type_of(id).shape};
    for (int lane = 0; lane < lanes.shape.lanes(); ++lane) {
      const analysis::OperandLane source = analysis::LaneSource({from_, id}, lane);
      lanes.ids.push_back(source.node ? Of(source.node)[source.index]
                                      : out_.Constant(Formulas::KindOf(lanes.shape), 0));
    }
    return lanes;
  }

  Lanes Choose(Id phi) {
    const Id branch = uniformity_.Chooser(phi);
    const auto from_arm = [&](uint32_t arm) {
      return Of(
          from_.operand(phi, from_.exit(from_.last(from_.construct(branch).region(arm))).edge));
    };
    const Lanes operands[] = {Of(from_.operand(branch, 0)), from_arm(0), from_arm(1)};
    return out_.Apply(OpSelect, from_.type_of(phi).shape, operands);
  }

  // The shader may have guarded an index, so each is held to its array.
  Lanes Load(Id id) {
    const analysis::BlockPlace place = *analysis::LocateInBlock(from_, from_.operand(id, 0));
    const auto word = [&](uint32_t value) { return out_.Constant(kWord, value); };
    Id start = word(0);
    uint32_t last_start = 0;
    for (const auto& [value, stride, count] : place.indices) {
      const Id index = out_.Emit(GlslUMin, kWord, {Of(value)[0], word(count - 1)});
      const Id step = out_.Emit(OpIMul, kWord, {index, word(stride)});
      start = last_start == 0 ? step : out_.Emit(OpIAdd, kWord, {start, step});
      last_start += stride * (count - 1);
    }
    Lanes lanes{from_.type_of(id).shape};
    for (int lane = 0; lane < lanes.shape.lanes(); ++lane) {
      const uint32_t fixed = place.offset + place.LaneOffset(lanes.shape, lane);
      const Id offset = out_.Emit(OpIAdd, kWord, {start, word(fixed)});
      const Id bits = sources_.Load(from_, place.variable, offset, last_start + fixed + 4);
      lanes.ids.push_back(out_.Convert(bits, Formulas::KindOf(lanes.shape)));
    }
    return lanes;
  }

  // The phis' operands are set once the construct is whole.
  ir::LabelId OpenLabel(ir::LabelId label) {
    if (!label) return {};
    std::vector<Id> phis;
    for (const Id phi : from_.ids(from_[label].phis)) {
      Lanes& lanes = values_[phi] = {from_.type_of(phi).shape};
      const Id zero = out_.Constant(Formulas::KindOf(lanes.shape), 0);
      for (int lane = 0; lane < lanes.shape.lanes(); ++lane)
        lanes.ids.push_back(phis.emplace_back(
            to_.Add(OpPhi, to_[zero].type, std::vector(from_[phi].id_count, zero))));
    }
    const ir::LabelId copy = labels_[label] = to_.AddLabel();
    to_[copy] = {to_.AddRange(phis), from_[label].edges};
    return copy;
  }

  void CloseLabel(ir::LabelId label) {
    for (const Id phi : from_.ids(from_[label].phis)) {
      const Lanes& lanes = Of(phi);
      for (uint32_t edge = 0; edge < from_[phi].id_count; ++edge) {
        for (size_t lane = 0; lane < lanes.size(); ++lane)
          to_.set_operand(lanes[lane], edge, Of(from_.operand(phi, edge))[lane]);
      }
    }
  }

  void CopyConstruct(Id id) {
    const ir::Construct construct = from_.construct(id);
    const ir::LabelId merge = OpenLabel(construct.merge);
    std::vector<ir::Region> regions(construct.region_count);
    for (uint32_t i = 0; i < regions.size(); ++i)
      regions[i].entry = OpenLabel(from_[construct.region(i)].entry);
    std::vector<Id> outer = std::exchange(out_.nodes, {});
    for (uint32_t i = 0; i < regions.size(); ++i) {
      for (const Id node : from_.ids(from_[construct.region(i)].nodes)) Copy(node);
      regions[i].nodes = to_.AddRange(std::exchange(out_.nodes, {}));
    }
    out_.nodes = std::move(outer);
    for (uint32_t i = 0; i < regions.size(); ++i) CloseLabel(from_[construct.region(i)].entry);
    CloseLabel(construct.merge);
    // Hints are dropped, since they may need a later version.
    std::vector<uint32_t> control = {0};
    if (from_[id].op == Switch)
      std::ranges::copy(from_.literals(id).subspan(ir::SwitchCase::kDefaultLiteral),
                        std::back_inserter(control));
    const Id subject = from_.operand(id, 0);
    out_.nodes.push_back(
        to_.AddConstruct(from_[id].op, subject ? Of(subject)[0] : Id{}, merge, regions, control));
  }

  const Module& from_;
  const analysis::Uniformity& uniformity_;
  Module& to_;
  Formulas& out_;
  Sources& sources_;
  std::map<Id, Lanes> values_;
  std::map<ir::LabelId, ir::LabelId> labels_;
};

}  // namespace

// A compute shader of SPIR-V 1.0 that does nothing, once.
std::vector<uint32_t> EmptyShader(std::string_view mark) {
  enum : uint32_t { kImport = 1, kMain, kVoid, kSignature, kEntry, kBound };
  std::vector<uint32_t> words = {grammar::kMagicNumber, 0x10000, 0, kBound, 0};
  const auto add = [&](Op op, std::vector<uint32_t> operands, std::string_view text = {}) {
    if (!text.empty()) std::ranges::copy(grammar::StringWords(text), std::back_inserter(operands));
    words.push_back(grammar::FirstWord(op, 1 + operands.size()));
    words.insert(words.end(), operands.begin(), operands.end());
  };
  const auto word = [](auto enumerant) { return static_cast<uint32_t>(enumerant); };
  add(OpCapability, {word(Capability::Shader)});
  add(OpExtInstImport, {kImport}, "GLSL.std.450");
  add(OpMemoryModel, {word(AddressingModel::Logical), word(MemoryModel::GLSL450)});
  add(OpEntryPoint, {word(ExecutionModel::GLCompute), kMain}, "main");
  add(OpExecutionMode, {kMain, word(ExecutionMode::LocalSize), 1, 1, 1});
  add(OpSourceExtension, {}, mark);
  add(OpTypeVoid, {kVoid});
  add(OpTypeFunction, {kSignature, kVoid});
  add(OpFunction, {kVoid, kMain, 0, kSignature});
  add(OpLabel, {kEntry});
  add(OpReturn, {});
  add(OpFunctionEnd, {});
  return words;
}

// Folding may evaluate and share, but must bring in no instruction that a preshader lacks.
rules::Settings OnlyEvaluation() {
  rules::Settings settings{.exact = true};
  for (const rules::Rule& rule : rules::Table::Get().rules())
    settings.disabled.push_back(rule.operation == nullptr);
  for (const rules::PassRule rule :
       {rules::PassRule::kReuse, rules::PassRule::kPromote, rules::PassRule::kKnownBranch})
    settings.disabled[static_cast<rules::RuleId>(rule)] = false;
  return settings;
}

void WriteFormulas(ir::Editor& editor, std::span<const Shader> stages, const Selection& selection,
                   DescriptorBinding binding) {
  Module& module = editor.module();
  Formulas out(module);
  Sources sources(module, out);
  const Id array = AddArrayType(module, out.Type(kWord), std::max(selection.size / 4, 1U), 4);
  const Id result = AddBlock(module, {StorageClass::Uniform,
                                      Decoration::BufferBlock,
                                      binding.set,
                                      binding.binding,
                                      /*read_only=*/false,
                                      "result",
                                      {{array}}});
  const Id pointer = PointerType(module, StorageClass::Uniform, out.Type(kWord));
  module.pinned.push_back(result);

  for (size_t stage = 0; stage < stages.size(); ++stage) {
    std::vector<Id> values;
    for (const Moved& moved : selection.values) {
      if (moved.stage == stage) values.push_back(moved.value);
    }
    Copier copier(stages[stage], module, out, sources);
    copier.CopyAll(values);
    for (const Moved& moved : selection.values) {
      if (moved.stage != stage) continue;
      for (const auto& [lanes, offset] : moved.members) {
        for (size_t i = 0; i < lanes.size(); ++i) {
          const Id place =
              out.Emit(OpAccessChain, pointer,
                       {result, out.Constant(kWord, 0), out.Constant(kWord, offset / 4 + i)});
          out.Emit(OpStore, Id{}, {place, out.Convert(copier.Of(moved.value)[lanes[i]], kWord)});
        }
      }
    }
  }
  out.Emit(OpReturn, Id{}, {});
  editor.SetNodes(module.functions[0].body, out.nodes);
}

}  // namespace spvfold::preshader
