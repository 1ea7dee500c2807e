// All that the program asks of the operating system. system_posix.cpp and system_windows.cpp each
// define it. Paths and arguments are UTF-8, and errors give the cause without the name.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/status.h"

namespace spvfold::cli::system {

// Sets up the process, and gives the arguments after the program's name, with wildcards expanded.
std::vector<std::string> Start(int argc, char** argv);

bool IsTerminal(std::FILE* stream);

// "-" is standard input. It stops once it has more than `limit` bytes, or knows that it would.
Status ReadFile(const std::string& path, size_t limit, std::string& bytes, bool& too_large);

// What it takes to give a path its new bytes.
struct Staged {
  enum class Kind {
    kStream,    // WriteStream.
    kSame,      // Touch: it has them already.
    kNew,       // Renaming `temporary`, which holds them.
    kReplacing  // Likewise.
  };
  Kind kind = Kind::kStream;
  std::string target;  // Where the path's links lead.
  std::string temporary;
};

// Changes nothing but to make the temporary file. "-" is standard output.
Status Stage(const std::string& path, std::string_view bytes, Staged& staged);
Status WriteStream(const std::string& path, std::string_view bytes);
void Touch(const std::string& path);

// A request to end the process waits for the work.
void RunUninterrupted(const std::function<void()>& work);

// Runs `work` on this thread and on as many more, up to `count` in all, as the system grants. Each
// has a stack for the deepest module.
void RunOnThreads(size_t count, const std::function<void()>& work);

using Reply = std::vector<std::string>;

// Work that may crash, as stock passes do.
struct RiskyTasks {
  size_t count = 0;
  std::function<bool()> stopped = [] { return false; };  // If so, no more are started.
  std::function<Reply(size_t)> run;                      // Must give at least one string.
  // In any order, and on any thread. An error says how the task died.
  std::function<void(size_t, const Status&, Reply)> finish;
};

// Where the system can fork, each task gets a process, and no other thread may be running.
// Elsewhere they share this one.
void RunApart(const RiskyTasks& tasks, size_t at_once);

}  // namespace spvfold::cli::system
