#include "cli/program.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "spvfold/spvfold.h"

namespace spvfold::test {
namespace {

namespace fs = std::filesystem;

std::string ReadAll(const fs::path& path) {
  std::ostringstream bytes;
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << path;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string Bytes(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

}  // namespace

void ProgramTest::SetUp() {
  std::string name = fs::temp_directory_path() / "spirv-fold-test-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  root_ = name;
  const std::string assembly = ReadAll(SPVFOLD_EXAMPLES_DIR "/rotate.spvasm");
  Write("in.spvasm", assembly);
  Write("in.spv", Assemble(assembly, "spv1.0"));
}

void ProgramTest::TearDown() { fs::remove_all(root_); }

Finished ProgramTest::Shell(const std::string& command) const {
  setenv("TEST_ROOT", root_.c_str(), 1);
  setenv("TEST_BIN", SPVFOLD_PROGRAM_DIR, 1);
  const std::string script = R"(cd "$TEST_ROOT/work" && PATH="$TEST_BIN:$PATH" && { )" + command +
                             "\n} < /dev/null > ../out 2> ../err";
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ReadAll(root_ / "out"),
          ReadAll(root_ / "err")};
}

void ProgramTest::Write(const std::string& name, std::string_view bytes) const {
  fs::create_directories(Path(name).parent_path());
  std::ofstream(Path(name), std::ios::binary) << bytes;
}

void ProgramTest::Write(const std::string& name, const Words& words) const {
  Write(name, Bytes(words));
}

std::string ProgramTest::Read(const std::string& name) const { return ReadAll(Path(name)); }

Words ProgramTest::ReadWords(const std::string& name) const {
  const std::string bytes = Read(name);
  Words words(bytes.size() / sizeof(uint32_t));
  std::copy_n(bytes.data(), words.size() * sizeof(uint32_t), reinterpret_cast<char*>(words.data()));
  return words;
}

std::vector<std::string> ProgramTest::List(const std::string& name) const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(Path(name))) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string ProgramTest::Expected() const { return Bytes(Fold(ReadWords("in.spv")).words); }

}  // namespace spvfold::test
