#include "report/measure.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "analysis/cost.h"
#include "grammar/first_word.h"
#include "report/dependence.h"

namespace spvfold::report {
namespace {

using Words = std::span<const uint32_t>;
using enum Op;

using eval::Shape;

class Counter {
 public:
  void Visit(Words words) {
    const Op op = grammar::OpcodeOf(words[0]);
    const auto word = [&](size_t i) { return i < words.size() ? words[i] : 0; };
    const auto count = static_cast<uint8_t>(std::clamp<uint32_t>(word(3), 1, UINT8_MAX));
    if (op == OpTypeVector) Define(word(1), {.rows = count});
    if (op == OpTypeMatrix) Define(word(1), {.rows = SizeOf(word(2)).rows, .columns = count});
    if (op == OpExtInstImport && words.size() > 2) {
      sets_[word(1)] = grammar::ReadString(words.subspan(2));
    }
    if (grammar::Info(op).has_type) Define(word(2), SizeOf(word(1)));

    in_functions_ |= op == OpFunction;
    if (!in_functions_ || op == OpLine || op == OpNoLine) return;
    if (op != OpExtInst) return Count(op, word(1), word(3));
    const std::string& set = sets_[word(3)];
    if (set.find("DebugInfo") != std::string::npos) return;
    Count(set == "GLSL.std.450" ? grammar::ExtendedOp(kFirstGlslOp, word(4))
          : set == "OpenCL.std" ? grammar::ExtendedOp(kFirstClOp, word(4))
                                : op,
          word(1), word(5));
  }

  Measure measure;

 private:
  Shape SizeOf(uint32_t id) const { return id < sizes_.size() ? sizes_[id] : Shape{}; }

  void Define(uint32_t id, Shape size) {
    if (size.lanes() == 1 || id > kMaxId) return;
    if (id >= sizes_.size()) sizes_.resize(id + id / 2 + 1);
    sizes_[id] = size;
  }

  void Count(Op op, uint32_t type, uint32_t operand) {
    ++measure.instructions;
    if (!IsArithmetic(op)) return;
    measure.scalar_operations += analysis::WorkOf(op, SizeOf(type), SizeOf(operand)).operations();
  }

  static constexpr uint32_t kMaxId = 1 << 26;  // No module within the limits has a greater one.

  std::vector<Shape> sizes_;  // Of vector and matrix types and values.
  std::unordered_map<uint32_t, std::string> sets_;
  bool in_functions_ = false;
};

}  // namespace

Measure CountInstructions(Words words) {
  Counter counter;
  for (size_t at = grammar::kHeaderWords; at < words.size(); at += grammar::WordCount(words[at])) {
    counter.Visit(words.subspan(at, grammar::WordCount(words[at])));
  }
  counter.measure.bytes = words.size_bytes();
  return counter.measure;
}

}  // namespace spvfold::report
