#include "cli/child.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

namespace spvfold::cli {
namespace {

Status CannotStart() {
  return Status::Error("cannot start a process: " + std::generic_category().message(errno));
}

// An exception must end the child, which would otherwise go on with its parent's work.
[[noreturn]] void Serve(const std::function<Child::Reply()>& work, std::FILE* pipe) noexcept {
  for (const std::string& part : work()) {
    const size_t size = part.size();
    std::fwrite(&size, sizeof size, 1, pipe);
    std::fwrite(part.data(), 1, size, pipe);
  }
  _exit(std::fflush(pipe) == 0 && std::ferror(pipe) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace

Status Child::Start(const std::function<Reply()>& work) {
  // Whoever started the program may have ignored it, which would discard the child's status.
  std::signal(SIGCHLD, SIG_DFL);
  int ends[2];
  if (pipe(ends) != 0) return CannotStart();
  process_ = fork();
  if (process_ == 0) {
    close(ends[0]);
    Serve(work, fdopen(ends[1], "w"));
  }
  Status status = process_ < 0 ? CannotStart() : Status();
  close(ends[1]);
  if (status.ok()) {
    pipe_ = fdopen(ends[0], "r");
  } else {
    close(ends[0]);
  }
  return status;
}

Status Child::Finish(Reply& reply) {
  for (size_t size = 0; std::fread(&size, sizeof size, 1, pipe_) == 1;) {
    if (std::fread(reply.emplace_back(size, '\0').data(), 1, size, pipe_) != size) break;
  }
  std::fclose(pipe_);
  int status = 0;
  waitpid(process_, &status, 0);
  if (WIFSIGNALED(status)) {
    return Status::Error(std::string("crashed (") + strsignal(WTERMSIG(status)) + ")");
  }
  if (WEXITSTATUS(status) == EXIT_SUCCESS && !reply.empty()) return {};
  return Status::Error("ended early, with status " + std::to_string(WEXITSTATUS(status)));
}

}  // namespace spvfold::cli
