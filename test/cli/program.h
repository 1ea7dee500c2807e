// Runs spirv-fold as a user would: from a shell, in a scratch folder.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "support/spirv.h"

namespace spvfold::test {

struct Finished {
  int status = 0;  // 128 plus the signal for a command that was killed.
  std::string out;
  std::string err;
};

inline void PrintTo(const Finished& run, std::ostream* stream) {
  *stream << "status " << run.status << " and standard error: " << run.err;
}

MATCHER(SucceedsQuietly, "") { return arg.status == 0 && arg.err.empty(); }

MATCHER_P2(FailsWith, status, text, "") {
  return arg.status == status && arg.err.find(text) != std::string::npos;
}

// The folder starts with in.spvasm and in.spv, which hold examples/rotate.vert.
class ProgramTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // spirv-fold is on the PATH, and standard input is empty.
  Finished Shell(const std::string& command) const;

  void Write(const std::string& name, std::string_view bytes) const;
  void Write(const std::string& name, const Words& words) const;
  std::string Read(const std::string& name) const;
  Words ReadWords(const std::string& name) const;

  // The names in a folder, hidden ones included, sorted.
  std::vector<std::string> List(const std::string& name = ".") const;

  // What folding in.spv gives.
  std::string Expected() const;

  std::filesystem::path Path(const std::string& name) const { return root_ / "work" / name; }

 private:
  std::filesystem::path root_;
};

}  // namespace spvfold::test
