#include "driver/program.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "driver/recipe.h"
#include "ir/checker.h"
#include "support/limits.h"

namespace spvfold::driver {
namespace {

using ir::Changed;

rules::Settings SettingsFor(Snapshot& snapshot, rules::Settings settings, bool logs) {
  // How far a strict value folds must not depend on the effort.
  settings.quick &= !snapshot.module.has_strict;
  settings.log = logs ? &snapshot.log : nullptr;
  return settings;
}

uint8_t TraitsOf(const Program& program, const Stage& stage) {
  const bool careful = program.split || std::ranges::any_of(program.stages, [](const Stage& any) {
                         return !any.settings.quick || any.module.has_position;
                       });
  const auto bit = [](Only::Bit trait, bool holds) { return holds ? trait : 0; };
  return bit(Only::kFullEffort, !stage.settings.quick) |
         bit(Only::kUnrolling, !stage.settings.quick && !stage.module.has_strict) |
         bit(Only::kPosition, stage.module.has_position) | bit(Only::kCareful, careful) |
         bit(Only::kFileRules, stage.settings.table->has_file_rules()) |
         bit(Only::kLinked, program.linked) | (program.split ? Only::kSplit : Only::kUnsplit);
}

// Tells every pass what has happened to the stage.
void Announce(Stage& stage, ir::Changes subsumed = 0) {
  const ir::Changes changes = std::exchange(stage.module.changes, 0);
  for (ir::Changes& pending : stage.pending) pending = (pending | changes) & ~subsumed;
}

class Runner {
 public:
  explicit Runner(Program& program) : program_(program) {
    for (Stage& stage : program.stages) {
      Announce(stage);
      traits_.push_back(TraitsOf(program, stage));
    }
  }

  // Says whether any pass ran.
  bool Run(std::span<const Step> steps, uint8_t only) {
    bool ran = false;
    for (const Step& step : steps) {
      if (step.pass != nullptr) {
        ran |= RunPass(step, only | step.only);
        continue;
      }
      for (int round = 0; round < kMaxRounds && Run(step.repeated, only | step.only); ++round)
        ran = true;
    }
    return ran;
  }

 private:
  // The last stage comes first, since what a value feeds is known from its users.
  bool RunPass(const Step& step, uint8_t only) {
    const Pass& pass = *step.pass;
    const ir::Changes watches = step.watches != 0 ? step.watches : pass.watches;
    bool ran = false;
    for (size_t i = traits_.size(); i-- > 0;) {
      Stage& stage = program_.stages[i];
      const ir::Changes since = stage.pending[pass.index];
      if ((since & watches) == 0 || (traits_[i] & only) != only || !program_.status.ok()) continue;
      pass.run(program_, stage, since);
      for (Stage& touched : program_.stages) {
        if (!pass.whole && &touched != &stage) continue;
        Announce(touched, pass.subsumes);
        touched.pending[pass.index] = 0;
        if (touched.settings.checks) Check(pass, touched);
      }
      ran = true;
    }
    return ran;
  }

  void Check(const Pass& pass, Stage& stage) {
    const bool writable = (stage.pending[kLegalize.index] & Changed::kExits) == 0 &&
                          (stage.pending[kExpand.index] & Changed::kInput) == 0;
    const std::string fault =
        ir::Check(stage.module, writable ? ir::Dialect::kWritable : ir::Dialect::kScoped);
    if (fault.empty() || !program_.status.ok()) return;
    // No pass is to blame for what is wrong with the input.
    stage.settings.checks = false;
    if (&pass != &kDeclare)
      program_.status = Status::Error("after " + std::string(pass.name) + ", " + fault);
  }

  Program& program_;
  std::vector<uint8_t> traits_;  // By stage.
};

}  // namespace

Stage::Stage(Snapshot snapshot, Role role, rules::Settings given, bool logs)
    : Snapshot(std::move(snapshot)),
      Role(std::move(role)),
      settings(SettingsFor(*this, std::move(given), logs)) {}

Stage::Stage(const Stage& other)
    : Stage(other, other, other.settings, other.settings.log != nullptr) {}

void Program::Run(std::span<const Step> recipe) { Runner(*this).Run(recipe, 0); }

}  // namespace spvfold::driver
