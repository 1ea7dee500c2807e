// Folding with a preshader.
#pragma once

#include "bake/fold.h"
#include "preshader/program.h"

namespace spvfold::preshader {

// What went into the block, for the report.
struct Summary {
  struct Value {
    size_t stage = 0;
    ir::Id origin;
    Op op = Op::OpNop;
    uint32_t bytes = 0;
    double saving = 0;
  };

  DescriptorBinding binding;
  uint32_t size = 0;
  std::vector<Value> values;  // Those that save most for each byte first.
};

struct Folded {
  Status status;
  std::vector<ir::Module> modules;  // As they were written.
  std::vector<bake::Folded> stages;
  uint64_t estimate = 0;  // Of the instructions that they are left with.
  Summary summary;
  std::vector<uint32_t> words;  // Of the compute module.
  Program program;
};

// The binding that the first entry point's stage has to itself, in any set.
uint32_t DefaultBinding(const ir::Module& module);

// Whether it seems to read a preshader's block already, by that block's name or binding.
bool HasBlock(const ir::Module& module, const PreshaderOptions& options);

// The one that the options give, or else the default of the earliest stage.
Status ChooseBinding(std::span<const ir::Module* const> modules, const PreshaderOptions& options,
                     DescriptorBinding& binding);

// Takes modules as they were read, which are to share one block. `baking` is for a lone one.
Folded Fold(std::span<const ir::Module> modules, const rules::Settings& settings,
            const bake::Baking& baking, const PreshaderOptions& options);

}  // namespace spvfold::preshader
