// The files of a set of results, and their manifest.
#pragma once

#include <cstddef>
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
  OutputSet(const Command& command, const bake::VariantSet& variants)
      : command_(command), variants_(variants) {}

  // Uses up what was made of one job, indexed by Product. The manifest follows the order of the
  // calls.
  void Add(size_t job, size_t variant, std::span<std::string> products);

  // For each variant, a number that it shares with those that have the same files. They count up
  // from 0.
  std::vector<size_t> NumberResults() const;
  size_t module_count() const { return files_.size(); }

  // The manifest comes last.
  Status Write() const;

 private:
  struct File {
    std::string key;  // Equal for equal code.
    std::string bytes;
  };
  using Files = std::map<std::string, File>;  // By path.

  struct Entry {
    size_t job = 0;
    size_t variant = 0;
    Files::const_iterator module;
  };

  Files::const_iterator AddFile(const std::string& plain_path, File file);
  Status FormatManifest(std::string& text) const;

  const Command& command_;
  const bake::VariantSet& variants_;
  Files files_;
  std::vector<Entry> entries_;
};

}  // namespace spvfold::cli
