#include "cli/batch.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

#include "cli/child.h"

namespace spvfold::cli {
namespace {

// Folding recurses on nesting, and std::thread's stack can be far smaller than the main thread's.
constexpr size_t kStackBytes = size_t{8} << 20;

// An outcome on its way out of a child process. The products follow the codes and the log.
Child::Reply Pack(Outcome outcome) {
  Child::Reply reply = std::move(outcome.products);
  std::string codes = {static_cast<char>(outcome.code)};
  for (const verify::Verdict verdict : outcome.verdicts) codes += static_cast<char>(verdict);
  reply.insert(reply.begin(), {codes, outcome.log});
  return reply;
}

Outcome Unpack(Child::Reply reply) {
  Outcome outcome{static_cast<ExitCode>(reply[0][0]), std::move(reply[1])};
  for (const char code : reply[0].substr(1))
    outcome.verdicts.push_back(static_cast<verify::Verdict>(code));
  reply.erase(reply.begin(), reply.begin() + 2);
  outcome.products = std::move(reply);
  return outcome;
}

class Batch {
 public:
  explicit Batch(const Tasks& tasks)
      : tasks_(tasks),
        shows_progress_(tasks.count > 1 && isatty(STDERR_FILENO)),
        outcomes_(tasks.count),
        finished_(tasks.count) {}

  void Work() {
    for (size_t index = next_++; index < tasks_.count && !stopped_; index = next_++) {
      Finish(index, tasks_.run(index));
    }
  }

  // As Work does on `count` threads, for jobs that fork and so must each be alone in a process.
  void WorkInChildren(size_t count) {
    std::vector<Running> running;
    for (size_t index = 0; index < tasks_.count && !stopped_;) {
      if (running.size() == count) FinishOne(running);
      Child child;
      const Status status = child.Start([&] { return Pack(tasks_.run(index)); });
      if (status.ok()) {
        running.push_back({index++, child});
      } else if (running.empty()) {
        Fail(index++, status);
      } else {
        FinishOne(running);
      }
    }
    while (!running.empty()) FinishOne(running);
  }

  std::vector<Outcome> TakeOutcomes() { return std::move(outcomes_); }

 private:
  struct Running {
    size_t index;
    Child child;
  };

  // Whichever is done first.
  void FinishOne(std::vector<Running>& running) {
    std::vector<pollfd> pipes;
    pipes.reserve(running.size());
    for (const Running& job : running) pipes.push_back({job.child.descriptor(), POLLIN, 0});
    poll(pipes.data(), pipes.size(), -1);
    const auto ready = std::ranges::max_element(pipes, {}, &pollfd::revents);
    const auto job = running.begin() + (ready - pipes.begin());
    Child::Reply reply;
    if (const Status status = job->child.Finish(reply); status.ok()) {
      Finish(job->index, Unpack(std::move(reply)));
    } else {
      Fail(job->index, status);
    }
    running.erase(job);
  }

  void Fail(size_t index, const Status& status) {
    Finish(index, Failed(tasks_.name(index), status));
  }

  void Finish(size_t index, Outcome outcome) {
    const std::lock_guard lock(mutex_);
    outcomes_[index] = std::move(outcome);
    finished_[index] = true;
    ++finished_count_;

    std::string text = shows_progress_ ? "\r\x1b[K" : "";
    for (; printed_ < outcomes_.size() && finished_[printed_] && !stopped_; ++printed_) {
      stopped_ = !tasks_.take(printed_, outcomes_[printed_]);
      text += std::exchange(outcomes_[printed_].log, {});
    }
    if (shows_progress_ && finished_count_ < outcomes_.size() && !stopped_) {
      text += tasks_.verb + " " + std::to_string(finished_count_) + "/" +
              std::to_string(outcomes_.size());
    }
    std::fwrite(text.data(), 1, text.size(), stderr);
  }

  const Tasks& tasks_;
  const bool shows_progress_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;  // Guards what follows, and standard error.
  std::vector<Outcome> outcomes_;
  std::vector<bool> finished_;
  size_t finished_count_ = 0;
  size_t printed_ = 0;
};

// Starts as many as the system grants; the calling thread does whatever is left.
std::vector<pthread_t> StartWorkers(Batch& batch, size_t count) {
  const auto work = [](void* argument) -> void* {
    static_cast<Batch*>(argument)->Work();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  std::vector<pthread_t> workers;
  pthread_t worker{};
  while (workers.size() < count && pthread_create(&worker, &attributes, work, &batch) == 0) {
    workers.push_back(worker);
  }
  pthread_attr_destroy(&attributes);
  return workers;
}

}  // namespace

std::vector<Outcome> RunTasks(const Command& command, const Tasks& tasks) {
  Batch batch(tasks);
  const size_t count = std::clamp<size_t>(tasks.count, 1, Cores(command));
  if (count > 1 && std::ranges::any_of(command.steps, &Step::is_stock)) {
    batch.WorkInChildren(count);
  } else {
    const std::vector<pthread_t> workers = StartWorkers(batch, count - 1);
    batch.Work();
    for (const pthread_t worker : workers) pthread_join(worker, nullptr);
  }
  return batch.TakeOutcomes();
}

std::vector<Outcome> RunJobs(const Command& command) {
  return RunTasks(command, {.count = command.jobs.size(),
                            .name = [&](size_t i) { return command.jobs[i].input; },
                            .run = [&](size_t i) { return RunJob(command, command.jobs[i]); }});
}

}  // namespace spvfold::cli
