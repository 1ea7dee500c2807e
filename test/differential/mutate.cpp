#include "differential/mutate.h"

#include <random>

#include "grammar/grammar.h"

namespace spvfold::test {
namespace {

using Words = std::vector<uint32_t>;

// Stops at the first bad length.
std::vector<Words> Split(const Words& words) {
  std::vector<Words> instructions;
  for (size_t at = grammar::kHeaderWords; at < words.size();) {
    const size_t count = words[at] >> 16;
    if (count == 0 || count > words.size() - at) break;
    instructions.emplace_back(words.begin() + at, words.begin() + at + count);
    at += count;
  }
  return instructions;
}

void MutateOnce(std::vector<Words>& instructions, uint32_t& bound, std::minstd_rand& random) {
  constexpr uint32_t kEdges[] = {
      0, 1, 2, 3, 4, 8, 16, 31, 32, 64, 65535, 0x7F80'0000, 0x7FFF'FFFF, 0x8000'0000, 0xFFFF'FFFF};
  const size_t index = random() % instructions.size();
  Words& target = instructions[index];
  // A neighbour's ids are the likeliest to be in scope.
  const size_t near = (index + instructions.size() * 16 + random() % 24 - 16) % instructions.size();
  const Words other = instructions[random() % 2 == 0 ? near : random() % instructions.size()];
  uint32_t& word = target[random() % target.size()];
  switch (random() % 12) {
    case 0:
      instructions.erase(instructions.begin() + index);
      break;
    case 1: {
      Words copy = other;
      const grammar::OpInfo& info = grammar::Info(grammar::CoreOp(copy[0] & 0xFFFF));
      if (info.has_result && copy.size() > 1u + info.has_type) copy[1 + info.has_type] = bound++;
      instructions.insert(instructions.begin() + index, copy);
      break;
    }
    case 2:
      std::swap(target, instructions[near]);
      break;
    case 3:
      target[0] = random() % 2 == 0 ? other[0] : random() % 400;
      break;
    case 4:
      target.resize(std::max<size_t>(target.size() + random() % 3, 2) - 1, other.back());
      break;
    case 5:
      target.back() = kEdges[random() % std::size(kEdges)];
      break;
    case 6:
      word += random() % 5 - 2;
      break;
    case 7:
      std::swap(word, target.back());
      break;
    default:
      target[target.size() - 1 - random() % ((target.size() + 1) / 2)] =
          other[random() % other.size()];
  }
}

}  // namespace

void MutateModule(Words& words, uint32_t seed) {
  std::minstd_rand random(seed);
  std::vector<Words> instructions = Split(words);
  if (instructions.empty()) return;
  for (int left = 1 + static_cast<int>(random() % 3); left > 0 && !instructions.empty(); --left) {
    MutateOnce(instructions, words[3], random);
  }
  words.resize(grammar::kHeaderWords);
  for (Words& instruction : instructions) {
    instruction[0] = static_cast<uint32_t>(instruction.size()) << 16 | (instruction[0] & 0xFFFF);
    words.insert(words.end(), instruction.begin(), instruction.end());
  }
}

}  // namespace spvfold::test
