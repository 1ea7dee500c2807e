// The files of a set of results, and their manifest.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cli/command.h"
#include "driver/pipelines_file.h"

namespace spvfold::cli {

// Jobs that are folded at one go, in each of some variants.
struct Group {
  size_t first_job = 0;
  std::vector<const driver::Input*> inputs;  // Of each job.
  const bake::VariantSet* variants = nullptr;
  const driver::Pipeline* pipeline = nullptr;  // With --pipelines.
};

// Nothing is written until all of the results are there.
class OutputSet {
 public:
  struct File {
    std::string code;  // Empty if the bytes will do.
    std::string bytes;

    const std::string& key() const { return code.empty() ? bytes : code; }  // Equal for equal code.
  };
  using Files = std::map<std::string, File>;  // By path.

  struct Entry {
    const Group* group = nullptr;
    size_t job = 0;
    size_t variant = 0;
    Files::const_iterator module;
    std::vector<Files::const_iterator> preshaders;  // Each holds the words, in any format.
    std::string reads;                              // A JSON object, with --pipelines.
  };

  explicit OutputSet(const Command& command) : command_(command) {}

  // Uses up what MakeUnit made of the group's jobs. The manifest follows the order of the calls.
  void Add(const Group& group, size_t variant, std::span<std::string> products);

  // For each variant, a number that it shares with those that have the same files. They count up
  // from 0.
  std::vector<size_t> NumberResults(size_t variants) const;
  size_t module_count() const { return modules_.size(); }

  // The manifest comes last.
  Status Write() const;

 private:
  Files::const_iterator AddFile(Files& files, const std::string& plain_path, File file);
  Status FormatManifest(std::string& text) const;

  const Command& command_;
  std::map<std::string, Files::const_iterator> by_ending_;  // The hash and the extension.
  Files modules_;
  Files preshaders_;
  std::vector<Entry> entries_;
};

}  // namespace spvfold::cli
