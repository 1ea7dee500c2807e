// The stages of a pipeline as one program.
#pragma once

#include "driver/program.h"

namespace spvfold::driver {

// The stage of a pipeline that a module is. The reason for a failure reads as "it has ...".
Status FindModel(const ir::Module& module, ExecutionModel& model);
// Earlier stages have lower ones.
uint32_t RankOf(ExecutionModel model);
// Fails if some stage cannot follow the one before it.
Status CheckOrder(const Program& program);
// A failure that names the stage, if the program is linked.
Status About(const Program& program, const Stage& stage, const std::string& message);

// The pass.
void LinkStages(Program& program, Stage& any, ir::Changes since);
// Marks the stage's outputs with what the next one has them feed.
void TakeFeeds(Program& program, Stage& stage);

}  // namespace spvfold::driver
