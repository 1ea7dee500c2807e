#include "cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <optional>
#include <system_error>

#include "cli/text.h"

namespace spvfold::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileBytes = kMaxFileMegabytes << 20;
constexpr size_t kFirstReadBytes = 1 << 16;
constexpr int kMaxLinks = 40;  // As in Linux.

Status SystemError() { return Status::Error(std::generic_category().message(errno)); }

Status TooLarge() {
  return Status::Error("larger than the limit of " + std::to_string(kMaxFileMegabytes) + " MB");
}

Status ReadAll(int descriptor, std::string& bytes) {
  struct stat info {};
  if (fstat(descriptor, &info) != 0) return SystemError();
  const size_t expected = S_ISREG(info.st_mode) ? info.st_size : kFirstReadBytes;
  if (expected > kMaxFileBytes) return TooLarge();

  // The spare byte shows whether the file has grown.
  bytes.resize(expected + 1);
  for (size_t size = 0; size <= kMaxFileBytes;) {
    if (size == bytes.size()) bytes.resize(std::min(2 * size, kMaxFileBytes + 1));
    const ssize_t count = read(descriptor, bytes.data() + size, bytes.size() - size);
    if (count < 0 && errno != EINTR) return SystemError();
    if (count > 0) size += count;
    if (count == 0 || (S_ISREG(info.st_mode) && count > 0 && size == expected)) {
      bytes.resize(size);
      return {};
    }
  }
  return TooLarge();
}

Status WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return SystemError();
    if (count > 0) bytes.remove_prefix(count);
  }
  return {};
}

// A network file system may report a full disk only on closing.
Status WriteAndClose(int descriptor, std::string_view bytes) {
  if (descriptor < 0) return SystemError();
  Status status = WriteAll(descriptor, bytes);
  return close(descriptor) != 0 && status.ok() ? SystemError() : status;
}

// Writes beside the file, then renames, which is atomic.
Status Replace(const std::string& path, std::optional<mode_t> old_mode, std::string_view bytes) {
  static std::atomic<unsigned> serial = 0;
  const std::string stem =
      path.substr(0, path.rfind('/') + 1) + ".spirv-fold-" + std::to_string(getpid()) + "-";
  std::string temporary;
  int descriptor = -1;
  do {
    temporary = stem + std::to_string(serial++);
    descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor < 0) return SystemError();

  // Some file systems have no permissions to keep, so a failure here is none of the write.
  if (old_mode) fchmod(descriptor, *old_mode & 0777);
  Status status = WriteAndClose(descriptor, bytes);
  if (status.ok() && rename(temporary.c_str(), path.c_str()) != 0) status = SystemError();
  if (!status.ok()) unlink(temporary.c_str());
  return status;
}

// A rebuild mostly makes what is there already, and replacing a file costs about as much as folding
// it. The time stamp still moves, since build tools go by it.
bool TouchIfSame(const std::string& path, const struct stat& info, std::string_view bytes) {
  if (static_cast<size_t>(info.st_size) != bytes.size()) return false;
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return false;
  const auto old = std::make_unique_for_overwrite<char[]>(bytes.size() + 1);
  const ssize_t count = read(descriptor, old.get(), bytes.size() + 1);
  const bool touched = count >= 0 && std::string_view(old.get(), count) == bytes &&
                       futimens(descriptor, nullptr) == 0;
  close(descriptor);
  return touched;
}

// Unlike fs::canonical, this also follows a link to a file that is yet to be made.
fs::path FollowLinks(fs::path path) {
  std::error_code error;
  for (int links = 0; links < kMaxLinks && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

std::optional<struct stat> StatusOf(int descriptor) {
  struct stat info {};
  return fstat(descriptor, &info) == 0 ? std::optional(info) : std::nullopt;
}

// As /dev/stdout is, also when the shell has pointed it at a file.
bool IsStandardOutput(const struct stat& info) {
  static const std::optional<struct stat> out = StatusOf(STDOUT_FILENO);
  return out && out->st_dev == info.st_dev && out->st_ino == info.st_ino;
}

}  // namespace

Status ReadFile(const std::string& path, std::string& bytes) {
  if (path == "-") return ReadAll(STDIN_FILENO, bytes);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError();
  Status status = ReadAll(descriptor, bytes);
  close(descriptor);
  return status;
}

Status ReadText(const std::string& path, std::string& text) {
  const Status status = ReadFile(path, text);
  return status.ok() ? DecodeText(text) : status;
}

Status WriteFile(const std::string& path, std::string_view bytes) {
  if (path == "-") return WriteAll(STDOUT_FILENO, bytes);
  struct stat info {};
  if (lstat(path.c_str(), &info) != 0)
    return errno == ENOENT ? Replace(path, std::nullopt, bytes) : SystemError();
  if (S_ISLNK(info.st_mode) && stat(path.c_str(), &info) != 0) {
    return errno == ENOENT ? Replace(FollowLinks(path), std::nullopt, bytes) : SystemError();
  }
  if (IsStandardOutput(info)) return WriteAll(STDOUT_FILENO, bytes);
  if (!S_ISREG(info.st_mode)) return WriteAndClose(open(path.c_str(), O_WRONLY | O_CLOEXEC), bytes);
  if (TouchIfSame(path, info, bytes)) return {};
  // Renaming would get around a read-only file's protection.
  if (access(path.c_str(), W_OK) != 0) return SystemError();
  return Replace(FollowLinks(path), info.st_mode, bytes);
}

Status WriteOutput(const std::string& path, std::string_view bytes) {
  const Status status = WriteFile(path, bytes);
  if (status.ok()) return {};
  return Status::Error("cannot write " + (path == "-" ? "standard output" : path) + ": " +
                       status.message());
}

Status MakeFolderOf(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  return error ? Status::Error(folder.string() + ": " + error.message()) : Status();
}

std::vector<uint32_t> AsWords(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace spvfold::cli
