#include "passes/pipeline.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "algebra/algebra.h"
#include "analysis/strict.h"
#include "passes/common_arms.h"
#include "passes/dead_stores.h"
#include "passes/globals.h"
#include "passes/hoist.h"
#include "passes/legalize.h"
#include "passes/narrow_loads.h"
#include "passes/sweep.h"
#include "passes/tidy.h"
#include "simplify/walk.h"
#include "support/limits.h"

namespace spvfold::passes {

Pipeline::Pipeline(ir::Module& module, const rules::Settings& settings)
    : builder_(module, settings) {
  Run({&kDeclare});
  // No pass is to blame for what is wrong with the input.
  checks_ = ChecksPasses() && Check(module, ir::Form::kScoped).empty();
}

Pipeline::Pipeline(ir::Module& module, const rules::Settings& settings,
                   std::span<const ir::FloatControls> controls)
    : builder_(module, settings), form_(ir::Form::kWritable) {
  progress_.controls.assign(controls.begin(), controls.end());
  RedeclareExpressions(builder_);
  checks_ = ChecksPasses() && Check(module, form_).empty();
}

void Pipeline::Expand() { Rebuild(kExpand); }

void Pipeline::Optimize() {
  Rebuild(kExpand);
  if (builder_.settings().quick && !builder_.module().has_strict) return;
  Run({&kMemory});
  if (builder_.settings().preshader_words != 0) Run({&kGatherUniforms, &kTidy, &kSweep});
  Run({&kAlgebra, &kHoist, &kCommonArms, &kTidy});
  // How far a strict value folds must not depend on what else asks for a walk.
  progress_.wants_walk |= builder_.module().has_strict;
  for (int i = 0; i <= kMaxExtraWalks && progress_.wants_walk; ++i) {
    Rebuild(kWalk);
    Run({&kMemory, &kTidy});
  }
  if (progress_.has_dead_code) Run({&kSweep});
}

void Pipeline::Specialize() {
  Run({&kTidy, &kSweep});
  const Tidied tidied = progress_.last_tidy;
  if (!builder_.settings().quick && (tidied.needs_walk || tidied.made_work)) return Optimize();
  if (tidied.needs_walk) Rebuild(kWalk);
}

void Pipeline::Rebuild(const Pass& walk) {
  Run({&walk, &kSweep, &kLegalize});
  for (int i = 0; i < kMaxExtraWalks && progress_.has_new_variables; ++i)
    Run({&kWalk, &kSweep, &kLegalize});
}

void Pipeline::Run(std::initializer_list<const Pass*> passes) {
  for (const Pass* pass : passes) {
    assert(form_ >= pass->needs);
    pass->run(progress_);
    form_ = pass->leaves.value_or(form_);
    const std::string fault = checks_ ? Check(builder_.module(), form_) : "";
    if (!fault.empty()) ReportBrokenPass(builder_.module(), pass->name, fault);
    checks_ &= fault.empty();
  }
}

namespace {

using enum ir::Form;

void Declare(Progress& p) {
  DeclareGlobals(p.builder);
  analysis::MarkStrictSlices(p.builder.module());
}

template <simplify::Stage kStage>
void Walk(Progress& p) {
  simplify::Walked walked = simplify::Walk(p.builder, kStage, p.promotes);
  p.promotes &= !walked.spent;
  p.controls = std::move(walked.controls);
  p.writable = walked.writable;
  p.loads_aggregates = walked.loads_aggregates;
  p.stores_again = walked.stores_again;
  p.wants_walk = false;
}

void RunSweep(Progress& p) {
  Sweep(p.builder.module());
  p.has_dead_code = false;
}

void RunLegalize(Progress& p) {
  p.has_new_variables = false;
  for (ir::Function& function : p.builder.module().functions) {
    if (!p.writable && function.live && function.structured)
      p.has_new_variables |= Legalize(p.builder, function);
  }
}

// It sweeps at once, since the algebra counts the uses of values.
void RunMemory(Progress& p) {
  if (p.loads_aggregates && NarrowLoads(p.builder)) RunSweep(p);
  if (p.stores_again && RemoveDeadStores(p.builder)) RunSweep(p);
}

void RunCommonArms(Progress& p) { p.has_dead_code |= ShareCommonToArms(p.builder); }

void RunAlgebra(Progress& p) {
  if (!algebra::Simplify(p.builder, p.controls)) return;
  p.has_dead_code = true;
  // Tidying takes only regions.
  p.wants_walk =
      std::ranges::any_of(p.builder.module().functions, [](const ir::Function& function) {
        return function.live && function.body && !function.structured;
      });
}

void RunTidy(Progress& p) {
  const Tidied& tidied = p.last_tidy = Tidy(p.builder, p.controls);
  // Variables that a further walk has left would be left by the next one too.
  p.wants_walk |= tidied.made_constants || (tidied.left_variables && !p.tidied);
  p.tidied = true;
  p.has_dead_code |= tidied.left_dead_code;
}

}  // namespace

constexpr Pass kDeclare = {"declare", Declare, kScoped, kScoped};
constexpr Pass kExpand = {"expand", Walk<simplify::Stage::kExpand>, kScoped, kScoped};
constexpr Pass kWalk = {"walk", Walk<simplify::Stage::kFollowUp>, kScoped, kScoped};
constexpr Pass kSweep = {"sweep", RunSweep, kScoped, std::nullopt};
constexpr Pass kLegalize = {"legalize", RunLegalize, kScoped, kWritable};
constexpr Pass kMemory = {"memory", RunMemory, kWritable, kWritable};
constexpr Pass kCommonArms = {"common-arms", RunCommonArms, kWritable, kWritable};
constexpr Pass kAlgebra = {"algebra", RunAlgebra, kWritable, kWritable};
constexpr Pass kGatherUniforms = {
    "gather-uniforms", [](Progress& p) { algebra::GatherUniforms(p.builder, p.controls); },
    kWritable, kWritable};
constexpr Pass kHoist = {"hoist", [](Progress& p) { HoistRepeats(p.builder); }, kWritable,
                         kWritable};
constexpr Pass kTidy = {"tidy", RunTidy, kWritable, kWritable};

}  // namespace spvfold::passes
