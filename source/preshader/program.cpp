#include "preshader/program.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "binary/framing.h"
#include "grammar/first_word.h"
#include "support/limits.h"

namespace spvfold::preshader {
namespace {

using enum Op;
using Words = std::span<const uint32_t>;

constexpr uint32_t kMaxRows = 1 << 26;

// Takes only what scalarize.cpp writes, so nothing that it lets through can go wrong in a run.
class Reader {
 public:
  Reader(Words words, Program& program) : words_(words), program_(program), ids_(words[3]) {
    program_.values.resize(words[3]);
  }

  Status Run() {
    for (size_t at = grammar::kHeaderWords; at < words_.size(); at += in_.size()) {
      in_ = words_.subspan(at, grammar::WordCount(words_[at]));
      const Op op = grammar::OpcodeOf(in_[0]);
      if (op == OpSourceExtension && !ReadMark(grammar::ReadString(in_.subspan(1))))
        return Status::Error(
            "it is no preshader, or one of a newer format than this library reads");
      const bool taken = program_.blocks.empty() && op != OpLabel ? Declare(op) : Compute(op);
      if (!taken || !ok_)
        return Status::Error(std::string("no preshader has this ") + grammar::Info(op).name +
                             binary::At(at));
    }
    if (result_ == 0 || program_.blocks.empty() || !Connect())
      return Status::Error("it is no preshader");
    return {};
  }

 private:
  // What an id stands for, beyond a value.
  struct Meaning {
    Op op = OpNop;
    Kind kind = Kind::kNone;  // Of a scalar type, or of what a pointer type points to.
    uint32_t number = 0;      // A label's block, or a source's place in the list.
    uint32_t rows = 0;        // Of an array, and of the types and variables around it.
    DescriptorBinding binding;
    bool writable = false;
    bool read_only = false;
    uint32_t least = 0;  // These two, of an integer.
    uint32_t most = UINT32_MAX;
    Words instruction;
  };

  bool ReadMark(const std::string& mark) {
    if (mark == FormatMark({}, /*reads_storage=*/false)) return true;
    Placement read{.shared = true};
    std::string name;
    std::string version;
    std::string slot;
    char dot = 0;
    std::istringstream(mark) >> name >> version >> slot >> read.offset;
    read.slot.bound = slot != read.slot.text();
    if (read.slot.bound) std::istringstream(slot) >> read.slot.set >> dot >> read.slot.binding;
    program_.slot = read.slot;
    program_.offset = read.offset;
    placed_ = true;
    return mark == FormatMark(read, /*reads_storage=*/false) && read.offset <= INT32_MAX;
  }

  uint32_t Word(size_t i) const { return i < in_.size() ? in_[i] : 0; }
  uint32_t Checked(uint32_t id) {
    ok_ &= id != 0 && id < ids_.size();
    return id < ids_.size() ? id : 0;
  }
  Meaning& At(size_t i) { return ids_[Checked(Word(i))]; }
  Program::Value& ValueAt(size_t i) { return program_.values[Checked(Word(i))]; }

  // The result, whose type comes before it.
  uint32_t Define(Op op) {
    ok_ &= At(2).op == OpNop;
    At(2).op = op;
    At(2).instruction = in_;
    ValueAt(2).kind = op == OpAccessChain ? Kind::kNone : At(1).kind;
    return Checked(Word(2));
  }

  uint32_t Use(uint32_t id, Kind kind) {
    ok_ &= kind != Kind::kNone && program_.values[Checked(id)].kind == kind;
    return Checked(id);
  }

  bool Declare(Op op) {
    switch (op) {
      case OpName:
        names_[Word(1)] = grammar::ReadString(in_.subspan(std::min<size_t>(2, in_.size())));
        return true;
      case OpDecorate:
        if (Decoration{Word(2)} == Decoration::DescriptorSet) At(1).binding.set = Word(3);
        if (Decoration{Word(2)} == Decoration::Binding) At(1).binding.binding = Word(3);
        At(1).writable |= Decoration{Word(2)} == Decoration::BufferBlock;
        At(1).read_only |= Decoration{Word(2)} == Decoration::NonWritable;
        return true;
      case OpExtInstImport:
        return in_.size() > 2 && grammar::ReadString(in_.subspan(2)) == "GLSL.std.450";
      case OpTypeBool:
      case OpTypeInt:
      case OpTypeFloat:
        At(1).kind = op == OpTypeBool ? Kind::kBool : op == OpTypeInt ? Kind::kWord : Kind::kFloat;
        return op == OpTypeBool || Word(2) == 32;
      case OpTypeArray:
        At(1).rows = ValueAt(3).bits;
        return At(1).rows <= kMaxRows;
      case OpTypeStruct:
        At(1).rows = At(2).rows;
        return in_.size() == 3 && At(1).rows != 0;
      case OpTypePointer:
        At(1) = At(3);
        return true;
      case OpVariable:
        return DeclareBlock();
      case OpConstant:
      case OpConstantTrue:
      case OpConstantFalse:
      case OpUndef:
        program_.values[Define(op)] = {At(1).kind, true, op == OpConstantTrue ? 1 : Word(3)};
        At(2).least = At(2).most = ValueAt(2).bits;
        return op == OpConstant ? At(1).kind != Kind::kBool : in_.size() == 3;
      default:
        return std::ranges::count(kIgnored, op) != 0;
    }
  }

  static constexpr Op kIgnored[] = {OpCapability,    OpMemoryModel,     OpEntryPoint,
                                    OpExecutionMode, OpSourceExtension, OpMemberDecorate,
                                    OpTypeVoid,      OpTypeVector,      OpTypeFunction,
                                    OpFunction,      OpModuleProcessed};

  bool DeclareBlock() {
    Meaning& variable = ids_[Define(OpVariable)];
    variable.rows = At(1).rows;
    if (At(1).writable && !variable.read_only) {
      if (!placed_) program_.slot = {true, variable.binding.set, variable.binding.binding};
      return std::exchange(result_, Word(2)) == 0;
    }
    variable.number = static_cast<uint32_t>(program_.sources.size());
    const bool pushed = StorageClass{Word(3)} == StorageClass::PushConstant;
    program_.sources.push_back({pushed, variable.binding, 0, names_[Word(2)]});
    return variable.rows != 0;
  }

  bool Compute(Op op) {
    if (op == OpLabel) {
      At(1) = {.op = op, .number = static_cast<uint32_t>(program_.blocks.size())};
      program_.blocks.emplace_back();
      return true;
    }
    Program::Block& block = program_.blocks.back();
    switch (op) {
      case OpSelectionMerge:
      case OpLoopMerge:
      case OpReturn:
      case OpUnreachable:
      case OpFunctionEnd:
        return true;
      case OpBranch:
        block.edges = {{0, Word(1)}};
        return true;
      case OpBranchConditional:
        block.selector = Use(Word(1), Kind::kBool);
        block.edges = {{1, Word(2)}, {0, Word(3)}};
        return true;
      case OpSwitch:
        block.selector = Use(Word(1), Kind::kWord);
        for (size_t i = 3; i < in_.size(); i += 2) block.edges.push_back({Word(i), Word(i + 1)});
        block.edges.push_back({0, Word(2)});
        return true;
      case OpPhi:
        for (size_t i = 3; i < in_.size(); i += 2)
          copies_[{Checked(Word(i + 1)), program_.blocks.size() - 1}].push_back(
              {Checked(Word(2)), Word(i)});
        [[fallthrough]];
      case OpAccessChain:
      case OpVariable:
        Define(op);
        return op != OpVariable || in_.size() == 4;
      case OpLoad:
        return Access(op, At(3), Define(op), block);
      case OpStore:
        return Access(op, At(1), Checked(Word(2)), block);
      case OpExtInst:
        return Apply(grammar::ExtendedOp(kFirstGlslOp, Word(4)), 5, block);
      default:
        return Apply(op, 3, block);
    }
  }

  bool Apply(Op op, size_t first, Program::Block& block) {
    Program::Step step{op, Define(op), {}, FindOperation(op, At(1).kind), eval::FindOperation(op)};
    if (step.operation == nullptr || in_.size() + 1 != first + step.operation->kinds.size())
      return false;
    for (size_t i = first; i < in_.size(); ++i)
      step.operands[i - first] = Use(in_[i], Kind{step.operation->kinds[i - first + 1]});
    const uint64_t a = ids_[step.operands[0]].most;
    const uint64_t b = ids_[step.operands[1]].most;
    const uint64_t most = op == GlslUMin ? std::min(a, b)
                          : op == OpIAdd ? a + b
                          : op == OpIMul ? a * b
                                         : UINT32_MAX;
    ids_[step.result].most = static_cast<uint32_t>(std::min<uint64_t>(most, UINT32_MAX));
    if (op == OpIAdd && most <= UINT32_MAX)
      ids_[step.result].least = ids_[step.operands[0]].least + ids_[step.operands[1]].least;
    block.steps.push_back(step);
    return true;
  }

  // The offset in bytes that a row and a word are both parts of, if there is one.
  Meaning OffsetOf(uint32_t row, uint32_t word) {
    const Words high = ids_[Checked(row)].instruction;
    const Words low = ids_[Checked(word)].instruction;
    const auto is = [&](uint32_t id, uint32_t bits) {
      return program_.values[Checked(id)].constant && program_.values[id].bits == bits;
    };
    const bool parts = ids_[Checked(row)].op == OpShiftRightLogical &&
                       ids_[Checked(word)].op == OpBitFieldUExtract && high.size() == 5 &&
                       low.size() == 6 && high[3] == low[3] && is(high[4], 4) && is(low[4], 2) &&
                       is(low[5], 2);
    return parts ? ids_[Checked(high[3])] : Meaning{};
  }

  bool Access(Op op, const Meaning& pointer, uint32_t value, Program::Block& block) {
    const Words made = pointer.instruction;
    if (pointer.op == OpVariable) {
      const Kind kind = program_.values[made[2]].kind;
      const uint32_t ends[] = {made[2], Use(value, kind)};
      block.steps.push_back({OpCopyObject,
                             ends[op == OpLoad ? 1 : 0],
                             {ends[op == OpLoad ? 0 : 1]},
                             FindOperation(OpCopyObject, kind)});
      return true;
    }
    if (pointer.op != OpAccessChain || made.size() != (op == OpLoad ? 7 : 6)) return false;
    const Meaning& variable = ids_[Checked(made[3])];
    const Program::Value row = program_.values[Use(made[5], Kind::kWord)];
    if (variable.op != OpVariable || row.bits >= variable.rows ||
        (made[3] == result_) != (op == OpStore))
      return false;
    if (op == OpStore) {
      program_.size = std::max(program_.size, 4 * row.bits + 4);
      block.steps.push_back({op, 0, {row.bits, Use(value, Kind::kWord)}});
      return row.constant && program_.size <= kMaxPreshaderBytes;
    }
    const Program::Value word = program_.values[Use(made[6], Kind::kWord)];
    const uint32_t last =
        16 * (row.constant ? row.bits : variable.rows - 1) + 4 * (word.constant ? word.bits : 3);
    const Meaning offset = OffsetOf(made[5], made[6]);
    const uint32_t end = std::min(last, offset.most & ~3U) + 4;
    program_.extents.push_back(
        {variable.number, row.constant && word.constant ? last : offset.least, end});
    if (variable.number >= program_.sources.size()) return false;
    uint32_t& size = program_.sources[variable.number].size;
    size = std::max(size, end);
    block.steps.push_back({op, Use(value, Kind::kWord), {variable.number, made[5], made[6]}});
    return word.bits < 4;
  }

  // Edges name blocks in place of labels, and take on the phis' copies.
  bool Connect() {
    for (uint32_t label = 0; label < ids_.size(); ++label) {
      if (ids_[label].op != OpLabel) continue;
      for (Program::Edge& edge : program_.blocks[ids_[label].number].edges) {
        const Meaning& target = ids_[Checked(edge.target)];
        ok_ &= target.op == OpLabel;
        edge.target = target.number;
        edge.copies = copies_[{label, edge.target}];
        for (const auto& [to, from] : edge.copies) Use(from, program_.values[to].kind);
        ++connected_;
      }
    }
    size_t edges = 0;
    for (const Program::Block& block : program_.blocks) edges += block.edges.size();
    return ok_ && edges == connected_;
  }

  Words words_;
  Program& program_;
  Words in_;
  std::vector<Meaning> ids_;
  std::map<uint32_t, std::string> names_;
  std::map<std::pair<uint32_t, size_t>, std::vector<Program::Copy>>
      copies_;  // From a label to a block.
  uint32_t result_ = 0;
  size_t connected_ = 0;
  bool placed_ = false;  // The mark says where the results go.
  bool ok_ = true;
};

}  // namespace

std::string FormatMark(const Placement& placement, bool reads_storage) {
  if (!placement.shared && !reads_storage) return std::string(kFormatName) + "1";
  return std::string(kFormatName) + "2 " + placement.slot.text() + " " +
         std::to_string(placement.offset);
}

Status ReadProgram(Words words, Program& program) {
  const binary::Framing framing = binary::CheckFraming(words);
  if (!framing.status.ok()) return framing.status;
  if (framing.first_unknown != 0 || words[3] == 0 || words[3] > words.size())
    return Status::Error("it is no preshader");
  return Reader(words, program).Run();
}

}  // namespace spvfold::preshader
