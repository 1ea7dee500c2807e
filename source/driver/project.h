// The pipelines of a file, with their modules, ready to be folded one by one.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "driver/input.h"
#include "driver/pipelines_file.h"

namespace spvfold::driver {

class Project {
 public:
  // Gives the module of a stage's file, which must outlive the project.
  using Load = std::function<Status(const std::string& file, const Input*& input)>;

  // Gives each pipeline its inputs and its variants, with those that apply to all. It finds the
  // mistakes that need no folding, so every name may then be ignored where it is unknown.
  Status Open(const Load& load, const Options& options, const bake::VariantSet& common);

  std::vector<Pipeline> pipelines;

 private:
  Status Bind(const Load& load, Pipeline::Stage& stage);
  Status AgreeOnOffsets();

  std::map<std::pair<const Input*, std::string>, const Input*> by_entry_;
  std::deque<Input> entry_points_;
};

}  // namespace spvfold::driver
