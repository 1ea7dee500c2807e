#include "cli/project.h"

#include <algorithm>

#include "cli/files.h"
#include "cli/jobs.h"
#include "cli/overwrites.h"
#include "cli/paths.h"
#include "support/identifier.h"

namespace spvfold::cli {

std::string StagePath(const Command& command, const std::string& file) {
  // "-" would be standard input.
  return ToString(ToPath(command.pipelines).parent_path() / ToPath(file == "-" ? "./-" : file));
}

Status PlanProject(Command& command, driver::Project& project) {
  const std::string name = InputName(command.pipelines);
  std::string text;
  if (const Status status = ReadText(command.pipelines, text); !status.ok())
    return Status::Error(name + ": " + status.message());
  if (Status status = ParsePipelinesFile(text, name, command.fold.preshader, project.pipelines);
      !status.ok())
    return status;
  if (command.preshaders.empty()) command.preshaders = {".h", ".spv"};
  bool splits = false;
  for (const driver::Pipeline& pipeline : project.pipelines) {
    for (const driver::Pipeline::Stage& stage : pipeline.stages) {
      std::filesystem::path own = ToPath(stage.file).filename();
      if (!stage.entry.empty())
        own.replace_extension(ToPath(Identifier(stage.entry, "entry") + ToString(own.extension())));
      Job& job =
          command.jobs.emplace_back(JobInFolder(command, {StagePath(command, stage.file), own}));
      if (!pipeline.preshader.enabled || &stage != pipeline.stages.data()) job.preshaders.clear();
      command.inputs.push_back(job.input);
    }
    splits |= pipeline.preshader.enabled;
  }
  if (!splits && ShapesPreshader(command) && command.fold.report == ReportFormat::kNone)
    return Status::Error(name + ": no pipeline has a preshader; give --preshader FILE for all");
  command.argument_files.push_back(command.pipelines);
  return CheckPlannedOutputs(command);
}

}  // namespace spvfold::cli
