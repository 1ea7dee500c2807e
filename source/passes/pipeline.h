// The passes, and their order.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/checker.h"
#include "passes/tidy.h"
#include "rules/builder.h"

namespace spvfold::passes {

// What one pass leaves for the next, beside the IR.
struct Progress {
  rules::Builder& builder;
  std::vector<ir::FloatControls> controls;  // Of each function, as the last walk found them.
  bool writable = true;
  bool has_new_variables = false;
  bool wants_walk = false;
  bool has_dead_code = false;
  bool tidied = false;
  Tidied last_tidy;
  bool promotes = true;           // False once a walk has spent its budget for that.
  bool loads_aggregates = false;  // See simplify::Walked.
  bool stores_again = false;
};

struct Pass {
  std::string_view name;
  void (*run)(Progress&);
  ir::Form needs;
  std::optional<ir::Form> leaves;  // None if it keeps the form that it finds.
};

extern const Pass kDeclare, kExpand, kWalk, kSweep, kLegalize, kAlgebra, kHoist, kTidy;
extern const Pass kMemory, kGatherUniforms, kCommonArms;

class Pipeline {
 public:
  // Takes a module as it was read, and runs kDeclare.
  Pipeline(ir::Module& module, const rules::Settings& settings);

  // Takes one that has been optimized, with its controls, and into which constants were then baked.
  Pipeline(ir::Module& module, const rules::Settings& settings,
           std::span<const ir::FloatControls> controls);

  // Each leaves a module that can be written.
  void Expand();      // Inlines, unrolls and promotes.
  void Optimize();    // That, and all the rest.
  void Specialize();  // Only what the baked values call for.

  void Run(std::initializer_list<const Pass*> passes);
  rules::Builder& builder() { return builder_; }
  std::span<const ir::FloatControls> controls() const { return progress_.controls; }
  bool changed() const { return builder_.changed(); }

 private:
  void Rebuild(const Pass& walk);

  rules::Builder builder_;
  Progress progress_{builder_};
  ir::Form form_ = ir::Form::kScoped;
  bool checks_ = false;
};

// Tests and the fuzzer link a definition of their own in place of the one in checks.cpp, so that
// the checker follows every pass there as it does in a debug build.
bool ChecksPasses();
void ReportBrokenPass(const ir::Module& module, std::string_view pass, const std::string& fault);

}  // namespace spvfold::passes
