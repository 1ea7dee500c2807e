#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <system_error>

#include "cli/system.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace spvfold::cli::system {
namespace {

namespace fs = std::filesystem;

// Folding recurses on nesting, and std::thread's stack can be far smaller than the main thread's.
constexpr size_t kStackBytes = size_t{8} << 20;

constexpr size_t kFirstReadBytes = 1 << 16;
constexpr int kMaxLinks = 40;  // As in Linux.

Status SystemError() { return Status::Error(std::generic_category().message(errno)); }

Status ReadAll(int descriptor, size_t limit, std::string& bytes, bool& too_large) {
  struct stat info {};
  if (fstat(descriptor, &info) != 0) return SystemError();
  const size_t expected = S_ISREG(info.st_mode) ? info.st_size : kFirstReadBytes;
  too_large = expected > limit;
  if (too_large) return {};

  // The spare byte shows whether the file has grown.
  bytes.resize(expected + 1);
  for (size_t size = 0; size <= limit;) {
    if (size == bytes.size()) bytes.resize(std::min(2 * size, limit + 1));
    const ssize_t count = read(descriptor, bytes.data() + size, bytes.size() - size);
    if (count < 0 && errno != EINTR) return SystemError();
    if (count > 0) size += count;
    if (count == 0 || (S_ISREG(info.st_mode) && count > 0 && size == expected)) {
      bytes.resize(size);
      return {};
    }
  }
  too_large = true;
  return {};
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

Status WriteBeside(const std::string& path, std::optional<mode_t> old_mode, std::string_view bytes,
                   Staged& staged) {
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
  if (!status.ok()) unlink(temporary.c_str());
  if (status.ok())
    staged = {old_mode ? Staged::Kind::kReplacing : Staged::Kind::kNew, path, temporary};
  return status;
}

// A rebuild mostly makes what is there already, and replacing a file costs about as much as folding
// it.
bool Holds(const std::string& path, const struct stat& info, std::string_view bytes) {
  if (static_cast<size_t>(info.st_size) != bytes.size()) return false;
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return false;
  const auto old = std::make_unique_for_overwrite<char[]>(bytes.size() + 1);
  const ssize_t count = read(descriptor, old.get(), bytes.size() + 1);
  close(descriptor);
  return count >= 0 && std::string_view(old.get(), count) == bytes;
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

std::atomic<int> uninterrupted = 0;  // Threads that are in RunUninterrupted.
std::atomic<int> pending_signal = 0;

void EndIfAsked() {
  const int signal = pending_signal;
  if (signal == 0 || uninterrupted != 0) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void AskToEnd(int signal) {
  pending_signal = signal;
  EndIfAsked();
}

// One task in a process of its own.
struct Child {
  size_t task = 0;
  pid_t process = 0;
  std::FILE* pipe = nullptr;
};

// An exception must end the child, which would otherwise go on with its parent's work.
[[noreturn]] void Serve(const RiskyTasks& tasks, size_t task, std::FILE* pipe) noexcept {
  for (const std::string& part : tasks.run(task)) {
    const size_t size = part.size();
    std::fwrite(&size, sizeof size, 1, pipe);
    std::fwrite(part.data(), 1, size, pipe);
  }
  _exit(std::fflush(pipe) == 0 && std::ferror(pipe) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

Status StartChild(const RiskyTasks& tasks, Child& child) {
  int ends[2];
  if (pipe(ends) != 0) return SystemError();
  child.process = fork();
  if (child.process == 0) {
    close(ends[0]);
    Serve(tasks, child.task, fdopen(ends[1], "w"));
  }
  Status status = child.process < 0 ? SystemError() : Status();
  close(ends[1]);
  if (status.ok()) {
    child.pipe = fdopen(ends[0], "r");
  } else {
    close(ends[0]);
  }
  return status;
}

Status FinishChild(const Child& child, Reply& reply) {
  for (size_t size = 0; std::fread(&size, sizeof size, 1, child.pipe) == 1;) {
    if (std::fread(reply.emplace_back(size, '\0').data(), 1, size, child.pipe) != size) break;
  }
  std::fclose(child.pipe);
  int status = 0;
  waitpid(child.process, &status, 0);
  if (WIFSIGNALED(status))
    return Status::Error(std::string("crashed (") + strsignal(WTERMSIG(status)) + ")");
  if (WEXITSTATUS(status) == EXIT_SUCCESS && !reply.empty()) return {};
  return Status::Error("ended early, with status " + std::to_string(WEXITSTATUS(status)));
}

// Whichever is done first.
void FinishOne(const RiskyTasks& tasks, std::vector<Child>& running) {
  std::vector<pollfd> pipes;
  pipes.reserve(running.size());
  for (const Child& child : running) pipes.push_back({fileno(child.pipe), POLLIN, 0});
  poll(pipes.data(), pipes.size(), -1);
  const auto child =
      running.begin() + (std::ranges::max_element(pipes, {}, &pollfd::revents) - pipes.begin());
  Reply reply;
  const Status status = FinishChild(*child, reply);
  tasks.finish(child->task, status, std::move(reply));
  running.erase(child);
}

}  // namespace

std::vector<std::string> Start(int argc, char** argv) {
#ifdef __GLIBC__
  // What one module has freed, the next one needs. Handing it back would only bring page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
  // Whoever started the program may have ignored it, which would discard a child's status.
  std::signal(SIGCHLD, SIG_DFL);
  // A file that passes the limit on sizes is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, AskToEnd) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  return {argv + std::min(argc, 1), argv + argc};
}

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

Status ReadFile(const std::string& path, size_t limit, std::string& bytes, bool& too_large) {
  if (path == "-") return ReadAll(STDIN_FILENO, limit, bytes, too_large);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError();
  Status status = ReadAll(descriptor, limit, bytes, too_large);
  close(descriptor);
  return status;
}

Status Stage(const std::string& path, std::string_view bytes, Staged& staged) {
  staged = {Staged::Kind::kStream, path};
  if (path == "-") return {};
  struct stat info {};
  if (lstat(path.c_str(), &info) != 0)
    return errno == ENOENT ? WriteBeside(path, std::nullopt, bytes, staged) : SystemError();
  if (S_ISLNK(info.st_mode) && stat(path.c_str(), &info) != 0) {
    return errno == ENOENT ? WriteBeside(FollowLinks(path), std::nullopt, bytes, staged)
                           : SystemError();
  }
  if (S_ISDIR(info.st_mode)) return Status::Error(std::generic_category().message(EISDIR));
  if (IsStandardOutput(info)) staged.target = "-";
  if (IsStandardOutput(info) || !S_ISREG(info.st_mode)) return {};
  if (Holds(path, info, bytes)) {
    staged.kind = Staged::Kind::kSame;
    return {};
  }
  // Renaming would get around a read-only file's protection.
  if (access(path.c_str(), W_OK) != 0) return SystemError();
  return WriteBeside(FollowLinks(path), info.st_mode, bytes, staged);
}

Status WriteStream(const std::string& path, std::string_view bytes) {
  return path == "-" ? WriteAll(STDOUT_FILENO, bytes)
                     : WriteAndClose(open(path.c_str(), O_WRONLY | O_CLOEXEC), bytes);
}

void Touch(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

void RunUninterrupted(const std::function<void()>& work) {
  ++uninterrupted;
  // Once the end has been asked for, the last thread to leave brings it about.
  const bool asked = pending_signal != 0;
  if (!asked) work();
  --uninterrupted;
  EndIfAsked();
  if (asked) pause();
}

void RunOnThreads(size_t count, const std::function<void()>& work) {
  const auto call = [](void* argument) -> void* {
    (*static_cast<const std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  std::vector<pthread_t> workers;
  pthread_t worker{};
  while (workers.size() + 1 < count &&
         pthread_create(&worker, &attributes, call, const_cast<std::function<void()>*>(&work)) == 0)
    workers.push_back(worker);
  pthread_attr_destroy(&attributes);
  work();
  for (const pthread_t started : workers) pthread_join(started, nullptr);
}

void RunApart(const RiskyTasks& tasks, size_t at_once) {
  std::vector<Child> running;
  for (size_t task = 0; task < tasks.count && !tasks.stopped();) {
    if (running.size() == at_once) FinishOne(tasks, running);
    Child child{task};
    const Status status = StartChild(tasks, child);
    if (status.ok()) {
      running.push_back(child);
      ++task;
    } else if (running.empty()) {
      tasks.finish(task++, Status::Error("cannot start a process: " + status.message()), {});
    } else {
      FinishOne(tasks, running);
    }
  }
  while (!running.empty()) FinishOne(tasks, running);
}

}  // namespace spvfold::cli::system
