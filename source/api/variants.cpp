// spvfold::FoldVariants.
#include "bake/variants.h"

#include <map>
#include <mutex>

#include "api/guarded.h"
#include "api/prepared.h"
#include "bake/code_key.h"

namespace spvfold {
namespace {

Status Describe(const Variants& variants, bake::VariantSet& set) {
  for (const NamedValue& axis : variants.axes) {
    const Status status =
        set.AddAxis(axis.name, axis.value, axis.origin.empty() ? "an axis" : axis.origin);
    if (!status.ok()) return Status::Error("axis " + axis.name + ": " + status.message());
  }
  return variants.listed.empty() ? Status() : set.SetListed(variants.listed);
}

// Keeps one result for each code: that of the first variant to have it, whichever thread is first.
class Gatherer {
 public:
  Gatherer(std::span<const driver::NamedInput> inputs, const bake::VariantSet& set,
           const Options& options)
      : inputs_(inputs), set_(set), options_(options), places_(set.size() * inputs.size()) {}

  void Make(size_t variant) {
    Result run = api::Guarded([&] { return Fold(variant); });
    const std::lock_guard lock(mutex_);
    if (run.ok || variant > failed_) return;
    failed_ = variant;
    errors_ = std::move(run.diagnostics);
  }

  VariantsResult Take() {
    if (failed_ != SIZE_MAX) {
      for (Diagnostic& error : errors_)
        error.message.insert(
            0, "variant " + std::to_string(failed_ + 1) + " " + set_.Text(failed_) + ": ");
      return {.diagnostics = std::move(errors_)};
    }
    VariantsResult all{.ok = true};
    std::map<const Shared*, size_t> numbers;
    for (size_t place = 0; place < places_.size(); ++place) {
      if (place % inputs_.size() == 0) all.variants.push_back({set_.Text(all.variants.size())});
      const auto [found, fresh] = numbers.try_emplace(places_[place], all.results.size());
      if (fresh) all.results.push_back(std::move(places_[place]->result));
      all.variants.back().results.push_back(found->second);
    }
    return all;
  }

 private:
  struct Shared {
    size_t place = SIZE_MAX;
    Result result;
  };

  Result Fold(size_t variant) {
    if (const std::lock_guard lock(mutex_); variant > failed_) return {};
    Options options = options_;
    for (NamedValue& value : set_[variant]) options.values.push_back(std::move(value));
    driver::Input::Details details;
    LinkResult folded;
    if (inputs_.size() == 1) {
      Result& only = folded.stages.emplace_back(inputs_[0].input->Fold(options, {}, &details));
      if (!only.ok) return std::move(only);
    } else if (folded = driver::Link(inputs_, options); !folded.ok) {
      return {.diagnostics = std::move(folded.diagnostics)};
    }
    size_t place = variant * inputs_.size();
    for (Result& result : folded.stages) {
      result.diagnostics.insert(result.diagnostics.end(), folded.diagnostics.begin(),
                                folded.diagnostics.end());
      std::pair key(details.specialized ? result.words : bake::CodeKey(result.words),
                    result.preshader);
      const std::lock_guard lock(mutex_);
      Shared& shared = by_code_[std::move(key)];
      if (place < shared.place) shared = {place, std::move(result)};
      places_[place++] = &shared;
    }
    return {.ok = true};
  }

  const std::span<const driver::NamedInput> inputs_;
  const bake::VariantSet& set_;
  const Options& options_;
  std::mutex mutex_;  // Guards what follows.
  std::map<std::pair<std::vector<uint32_t>, std::vector<uint32_t>>, Shared>
      by_code_;                  // And by preshader.
  std::vector<Shared*> places_;  // For each stage of each variant.
  size_t failed_ = SIZE_MAX;     // The first variant that has.
  std::vector<Diagnostic> errors_;
};

}  // namespace

VariantsResult FoldVariants(std::span<const PreparedModule> stages, const Variants& variants,
                            const Options& options, const ForEach& for_each) noexcept {
  VariantsResult all;
  Result run = api::Guarded([&] {
    std::vector<driver::NamedInput> inputs;
    bake::VariantSet set;
    Status status = PreparedAccess::InputsOf(stages, inputs);
    if (status.ok()) status = Describe(variants, set);
    if (!status.ok()) return driver::Failure(status.message());
    Gatherer gatherer(inputs, set, options);
    if (for_each) for_each(set.size(), [&](size_t variant) { gatherer.Make(variant); });
    for (size_t variant = 0; variant < set.size() && !for_each; ++variant) gatherer.Make(variant);
    all = gatherer.Take();
    return Result{.ok = true};
  });
  if (!run.ok) all.diagnostics = std::move(run.diagnostics);
  return all;
}

}  // namespace spvfold
