// The files of a set of results, and their manifest.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "bake/variants.h"
#include "cli/command.h"

namespace spvfold::cli {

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
    size_t job = 0;
    size_t variant = 0;
    Files::const_iterator module;
    std::vector<Files::const_iterator> preshaders;  // Each holds the words, in any format.
  };

  OutputSet(const Command& command, const bake::VariantSet& variants)
      : command_(command), variants_(variants) {}

  // Uses up what MakeUnit made of the jobs from `first_job` on. The manifest follows the order of
  // the calls.
  void Add(size_t first_job, size_t variant, std::span<std::string> products);

  // For each variant, a number that it shares with those that have the same files. They count up
  // from 0.
  std::vector<size_t> NumberResults() const;
  size_t module_count() const { return modules_.size(); }

  // The manifest comes last.
  Status Write() const;

 private:
  Files::const_iterator AddFile(Files& files, const std::string& plain_path, File file) const;
  Status FormatManifest(std::string& text) const;

  const Command& command_;
  const bake::VariantSet& variants_;
  Files modules_;
  Files preshaders_;
  std::vector<Entry> entries_;
};

}  // namespace spvfold::cli
