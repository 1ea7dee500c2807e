// The modules that are folded together, and how a recipe runs over them.
//
// A pass records on the module what it has changed, and watches for some kinds of change. A step
// runs its pass on a stage only if one of those has happened since the pass last ran there. So the
// recipe needs no conditions on what earlier passes did, and a pass with nothing to do costs
// nothing.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bake/baking.h"
#include "preshader/program.h"
#include "preshader/selection.h"
#include "rules/builder.h"
#include "support/status.h"

namespace spvfold::driver {

inline constexpr size_t kMaxPasses = 23;

// A module part of the way through the recipe. A copy goes on from there.
struct Snapshot {
  ir::Module module;
  std::array<ir::Changes, kMaxPasses> pending{};  // By pass: since it last ran.
  std::vector<rules::Event> log;
};

// What a stage is folded with, beside the settings.
struct Role {
  const bake::Baking* baking = nullptr;  // None once it has been baked.
  std::string name;                      // For messages. May be empty.
  size_t index = 0;                      // Among the caller's modules.
  ExecutionModel model{};                // Only where the program is linked.
};

struct Stage : Snapshot, Role {
  // With `logs`, the events go to the snapshot's log.
  Stage(Snapshot snapshot, Role role, rules::Settings given, bool logs);
  Stage(const Stage& other);
  Stage& operator=(const Stage&) = delete;

  rules::Settings settings;
  rules::Builder builder{module, settings};
};

// The preshader that a program is to get.
struct Split {
  preshader::Placement placement;
  // Regrouping makes more uniform arithmetic, which is a loss where the block has no room for it.
  bool regroups_position = true;
  bool regroups_rest = true;

  preshader::Selection selection;
  preshader::Summary summary;
  std::vector<uint32_t> words;  // Of the compute module.
};

struct Program;

struct Pass {
  uint8_t index;  // Below kMaxPasses, and its own.
  const char* name;
  // `since` is what has happened since it last ran.
  void (*run)(Program& program, Stage& stage, ir::Changes since);
  ir::Changes watches;
  ir::Changes subsumes = 0;  // What no pass need look at after it.
  bool whole = false;        // One run serves all stages.
};

// What a step can be limited to.
struct Only {
  enum Bit : uint8_t {
    kFullEffort = 1 << 0,
    kUnrolling = 1 << 1,  // A stage in which constants may unroll loops at any time.
    kPosition = 1 << 2,   // A stage that has one.
    kCareful = 1 << 3,    // A program in which some float rewrite is not exact.
    kLinked = 1 << 4,
    kSplit = 1 << 5,
    kUnsplit = 1 << 6,
    kFileRules = 1 << 7,
  };
};

// A pass, or else a list that is repeated while any of it runs.
struct Step {
  const Pass* pass = nullptr;
  uint8_t only = 0;
  ir::Changes watches = 0;  // In place of the pass's.
  std::span<const Step> repeated;
};

// A copy is a fork: it can go on in another way.
struct Program {
  // It does nothing once `status` is a failure.
  void Run(std::span<const Step> recipe);

  std::deque<Stage> stages;  // In the order of the pipeline.
  bool linked = false;
  std::optional<Split> split;
  std::vector<std::string> warnings;
  Status status;
};

}  // namespace spvfold::driver
