// The float execution modes that a function runs under.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "eval/evaluate.h"
#include "ir/node.h"

namespace spvfold::ir {

class Module;

struct FloatControls {
  using Modes = std::array<eval::FloatMode, 3>;  // By eval::WidthIndex.

  // What an undecorated instruction may assume, by eval::WidthIndex.
  std::array<Permissions, 3> defaults = {0xff, 0xff, 0xff};
  // One entry for each way in which the function is reached. A fold must suit them all.
  std::vector<Modes> modes;

  // Adds another way in. Says whether that changed anything.
  bool Include(const FloatControls& other);
};

// By their functions.
std::map<Id, FloatControls> ControlsOfEntryPoints(const Module& module);

// For a function whose callers are unknown.
FloatControls StrictestControls(const Module& module);

// For one whose float mode cannot be read.
FloatControls UnknownControls();

// What the module lets an instruction assume, by its decorations and its function's controls.
Permissions DeclaredPermissions(const Module& module, const FloatControls& controls, Id id);

}  // namespace spvfold::ir
