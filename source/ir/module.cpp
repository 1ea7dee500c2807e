#include "ir/module.h"

#include <algorithm>

namespace spvfold::ir {

namespace {

// A huge module may be mostly strings, so memory is not set aside on a guess beyond this.
constexpr size_t kMaxExpectedNodes = size_t{1} << 22;

}  // namespace

Module::Module() : sources(1), annotations(1), types(1) {
  nodes_.push_back({});
  labels_.push_back({});
  regions_.push_back({});
}

void Module::LoadWords(std::span<const uint32_t> input) {
  words = input;
  // Folding usually makes a node for each word, and growing would copy them all.
  const size_t expected = std::min(input.size(), kMaxExpectedNodes);
  nodes_.reserve(expected);
  order_.reserve(expected);
  labels_.reserve(expected / 8);
  regions_.reserve(expected / 8);
  pool_.reserve(input.size() + 2 * expected);
  pool_.Append(input);
}

Id Module::Intern(Id id) {
  return interned_.FindOrAdd(
      Hash(id), [&](Id other) { return SameContent(id, other); }, id);
}

Id Module::Intern(Op op, Id type, std::span<const Id> ids, std::span<const uint32_t> literals) {
  const Id candidate = Add(op, type, ids, literals);
  (*this)[candidate].flags = Node::kGlobal;
  const Id id = Intern(candidate);
  if (id != candidate) Discard(candidate);
  return id;
}

RegionId Module::AddRegion(Region region) {
  regions_.push_back(region);
  return {static_cast<uint32_t>(regions_.size() - 1)};
}

Id Module::AddConstruct(Op op, Id subject, LabelId merge, std::span<const Region> regions,
                        std::span<const uint32_t> control) {
  const uint32_t head[Construct::kLiterals] = {merge.index, static_cast<uint32_t>(regions_.size()),
                                               static_cast<uint32_t>(regions.size())};
  regions_.Append(regions);
  const Id id = Add(op, {}, std::span(&subject, subject ? 1 : 0), head);
  pool_.Append(control);
  (*this)[id].literal_count += static_cast<uint16_t>(control.size());
  return id;
}

uint32_t Module::CaseFor(Id id, uint64_t selector) const {
  const uint64_t mask = eval::LowBits(type_of(operand(id, 0)).shape.width);
  for (uint32_t i = 0; i < case_count(id); ++i) {
    if ((switch_case(id, i).value & mask) == selector) return switch_case(id, i).region;
  }
  return literal(id, SwitchCase::kDefaultLiteral);
}

bool Module::Has(Capability capability) const {
  return std::find(capabilities.begin(), capabilities.end(), capability) != capabilities.end();
}

}  // namespace spvfold::ir
