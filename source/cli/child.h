// Work in a process of its own, so that a crash is only an error.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "support/status.h"

namespace spvfold::cli {

class Child {
 public:
  using Reply = std::vector<std::string>;

  // Forks, so no other thread may be running: the child would inherit its locks.
  Status Start(const std::function<Reply()>& work);

  // Becomes readable when the work is over.
  int descriptor() const { return fileno(pipe_); }

  // Once for each successful Start. An error says how the process died.
  Status Finish(Reply& reply);

 private:
  pid_t process_ = 0;
  std::FILE* pipe_ = nullptr;
};

}  // namespace spvfold::cli
