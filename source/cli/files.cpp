#include "cli/files.h"

#include <algorithm>
#include <filesystem>

#include "cli/paths.h"
#include "cli/system.h"
#include "cli/text.h"

namespace spvfold::cli {

namespace fs = std::filesystem;

Status ReadFile(const std::string& path, std::string& bytes) {
  bool too_large = false;
  const Status status = system::ReadFile(path, kMaxFileMegabytes << 20, bytes, too_large);
  return too_large ? Status::Error("larger than the limit of " + std::to_string(kMaxFileMegabytes) +
                                   " MB")
                   : status;
}

Status ReadText(const std::string& path, std::string& text) {
  const Status status = ReadFile(path, text);
  return status.ok() ? DecodeText(text) : status;
}

namespace {

// New bytes for several files. Nothing shows until all of them are on the disk.
class Transaction {
 public:
  explicit Transaction(std::span<const OutputFile> files) : files_(files), staged_(files.size()) {}

  ~Transaction() {
    std::error_code ignored;
    for (size_t i = renamed_; i < staged_.size(); ++i) {
      if (!staged_[i].temporary.empty()) fs::remove(ToPath(staged_[i].temporary), ignored);
    }
    for (const auto& [index, backup] : backups_) fs::remove(backup, ignored);
  }

  Status Stage() {
    return Each(
        [&](size_t i) { return system::Stage(files_[i].path, files_[i].bytes, staged_[i]); });
  }

  Status WriteStreams() {
    return Each([&](size_t i) {
      return staged_[i].kind == Kind::kStream
                 ? system::WriteStream(staged_[i].target, files_[i].bytes)
                 : Status();
    });
  }

  bool has_streams() const {
    return std::ranges::count(staged_, Kind::kStream, &system::Staged::kind) != 0;
  }

  Status Commit() {
    if (Status status = Each([&](size_t i) { return Rename(i); }); !status.ok()) {
      Undo();
      return status;
    }
    bool touched = false;
    for (const system::Staged& file : staged_) {
      touched |= file.kind == Kind::kSame;
      if (file.kind == Kind::kSame ||
          (touched && &file == &staged_.back() && file.kind != Kind::kStream))
        system::Touch(file.target);
    }
    return {};
  }

 private:
  using Kind = system::Staged::Kind;

  template <typename Step>
  Status Each(const Step& step) {
    for (size_t i = 0; i < files_.size(); ++i) {
      const Status status = step(i);
      if (status.ok()) continue;
      const std::string& path = files_[i].path;
      return Status::Error("cannot write " + (path == "-" ? "standard output" : path) + ": " +
                           status.message());
    }
    return {};
  }

  // Renaming can fail too, as for a file that another program holds open on Windows.
  Status Rename(size_t i) {
    const system::Staged& file = staged_[i];
    std::error_code error;
    if (file.kind == Kind::kReplacing && i + 1 != staged_.size()) {
      const fs::path backup = ToPath(file.temporary + ".old");
      fs::create_hard_link(ToPath(file.target), backup, error);
      if (!std::exchange(error, {})) backups_.emplace_back(i, backup);
    }
    if (!file.temporary.empty()) fs::rename(ToPath(file.temporary), ToPath(file.target), error);
    if (!error) renamed_ = i + 1;
    return error ? Status::Error(error.message()) : Status();
  }

  void Undo() {
    std::error_code ignored;
    for (size_t i = 0; i < renamed_; ++i) {
      if (staged_[i].kind == Kind::kNew) fs::remove(ToPath(staged_[i].target), ignored);
    }
    for (const auto& [i, backup] : backups_) fs::rename(backup, ToPath(staged_[i].target), ignored);
  }

  std::span<const OutputFile> files_;
  std::vector<system::Staged> staged_;
  std::vector<std::pair<size_t, fs::path>> backups_;
  size_t renamed_ = 0;
};

}  // namespace

Status WriteTogether(std::span<const OutputFile> files) {
  Transaction transaction(files);
  Status status;
  system::RunUninterrupted([&] {
    status = transaction.Stage();
    if (status.ok() && !transaction.has_streams()) status = transaction.Commit();
  });
  if (!status.ok() || !transaction.has_streams()) return status;
  // A pipe may wait for ever, and cannot be taken back.
  status = transaction.WriteStreams();
  if (status.ok()) system::RunUninterrupted([&] { status = transaction.Commit(); });
  return status;
}

Status MakeFolderOf(const std::string& path) {
  const fs::path folder = ToPath(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  return error ? Status::Error(ToString(folder) + ": " + error.message()) : Status();
}

std::vector<uint32_t> AsWords(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace spvfold::cli
