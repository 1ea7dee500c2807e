#include "analysis/liveness.h"

#include <algorithm>
#include <numeric>

#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::analysis {
namespace {

constexpr int kFreeRegisters = 40;
// A value that is to live longer than so many instructions is refused, which bounds the time.
constexpr uint32_t kMaxExtension = 4096;

}  // namespace

using ir::Id;

class Liveness::Scanner : public ir::Visitor<Scanner> {
 public:
  explicit Scanner(Liveness& owner) : Visitor(owner.module_), spans_(owner.spans_) {}

  void VisitNode(Id id) {
    spans_[id] = {++place, place};
    if (module_.type_of(id).numeric) values.push_back(id);
    for (const uint32_t operand : module_.operand_words(id)) Use({operand});
  }

  void VisitConstruct(Id id) {
    VisitNode(id);
    const bool loop = module_[id].op == Op::Loop;
    if (loop) loops_.push_back({place});
    VisitRegionsOf(id);
    spans_[id].last = place;
    if (!loop) return;
    for (const Id value : loops_.back().used) spans_[value].last = place;
    // A value for the next turn lives until the end of this one.
    for (const Id phi : module_.ids(module_[module_[module_.construct(id).region(0)].entry].phis)) {
      if (spans_.Get(module_.operand(phi, 1)).first != 0)
        spans_[module_.operand(phi, 1)].last = place;
    }
    loops_.pop_back();
  }

  uint32_t place = 0;
  std::vector<Id> values;

 private:
  struct OpenLoop {
    uint32_t first;
    std::vector<Id> used;  // Values from right outside it, which every turn needs.
  };

  void Use(Id value) {
    const uint32_t first = spans_.Get(value).first;
    if (first == 0) return;
    spans_[value].last = place;
    const auto loop = std::ranges::upper_bound(loops_, first, {}, &OpenLoop::first);
    if (loop != loops_.end()) loop->used.push_back(value);
  }

  ir::SideTable<Span>& spans_;
  std::vector<OpenLoop> loops_;
};

Liveness::Liveness(const ir::Module& module, const ir::Function& function)
    : module_(module), spans_(module.size()) {
  Scanner scanner(*this);
  scanner.VisitRegion(function.body);
  live_.resize(scanner.place + 1);
  for (const Id value : scanner.values) {
    const int words = WordsOf(value);
    live_[spans_[value].first] += words;
    live_[spans_[value].last] -= words;
  }
  std::partial_sum(live_.begin(), live_.end(), live_.begin());
  peak_ = std::ranges::max(live_);
}

int Liveness::WordsOf(Id value) const {
  const ir::Type& type = module_.type_of(value);
  if (!type.numeric || type.is(eval::Kind::kBool)) return 0;
  if (module_[value].op == Op::OpLoad) {
    const StorageClass storage = module_.type_of(module_.operand(value, 0)).storage;
    if (storage == StorageClass::Uniform || storage == StorageClass::PushConstant) return 0;
  }
  return (type.shape.lanes() * type.shape.width + 31) / 32;
}

bool Liveness::Extend(Id value, Id from, Id to) {
  const uint32_t first = spans_.Get(from).first;
  const uint32_t last =
      ir::IsConstruct(module_[to].op) ? spans_.Get(to).last : spans_.Get(to).first;
  const int words = WordsOf(value);
  if (words == 0 || first >= last) return true;
  if (last - first > kMaxExtension) return false;
  const std::span<int> places = std::span(live_).subspan(first, last - first);
  if (std::ranges::max(places) + words > std::max(peak_ + peak_ / 4, kFreeRegisters)) return false;
  for (int& live : places) live += words;
  return true;
}

}  // namespace spvfold::analysis
