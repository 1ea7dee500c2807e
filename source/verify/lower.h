// Turns an entry point into a program.
#pragma once

#include <map>

#include "verify/module.h"
#include "verify/program.h"

namespace spvfold::verify {

using Specialization = std::map<uint32_t, uint64_t>;  // Bits by SpecId.

struct LowerOptions {
  const BatchKernels* kernels = nullptr;
  Specialization specialization;
  // Infinities and NaNs are results like any other, and each instruction gives the evaluator's
  // bits.
  bool exact = false;
  bool whole = false;                 // Only the second half of that.
  bool pins = false;                  // It has kPin steps.
  bool feeds = false;                 // See Program.
  std::map<Id, uint64_t> unnumbered;  // Bits of specialization constants that have no SpecId.
};

// The error names what cannot be modelled.
Status Lower(const Module& module, const EntryPoint& entry, const LowerOptions& options,
             Program& program);

// The key of a uniform, push-constant or buffer variable, and the place of its whole value.
InterfaceKey ResourceKey(const Module& module, const Instruction& variable);
Place ResourcePlace(const Types& types, const Instruction& variable);

}  // namespace spvfold::verify
