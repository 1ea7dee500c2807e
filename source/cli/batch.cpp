#include "cli/batch.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <utility>

#include "cli/system.h"

namespace spvfold::cli {
namespace {

// An outcome on its way out of a child process.
enum Part { kCodes, kMessages, kRecordCount, kPartCount };

system::Reply Pack(Outcome outcome) {
  std::string codes = {static_cast<char>(outcome.code), static_cast<char>(outcome.preshader_stage)};
  for (const verify::Verdict verdict : outcome.verdicts) codes += static_cast<char>(verdict);
  system::Reply reply = {codes, outcome.log, std::to_string(outcome.records.size())};
  for (const auto& [json, before, after] : outcome.records)
    reply.insert(reply.end(), {json, before, after});
  std::ranges::move(outcome.products, std::back_inserter(reply));
  return reply;
}

Outcome Unpack(system::Reply reply) {
  Outcome outcome{static_cast<ExitCode>(reply[kCodes][0]), std::move(reply[kMessages])};
  outcome.preshader_stage = static_cast<uint8_t>(reply[kCodes][1]);
  for (const char code : reply[kCodes].substr(2))
    outcome.verdicts.push_back(static_cast<verify::Verdict>(code));
  auto part = std::make_move_iterator(reply.begin() + kPartCount);
  for (size_t left = std::stoul(reply[kRecordCount]); left != 0; --left, part += 3)
    outcome.records.push_back({part[0], part[1], part[2]});
  outcome.products.assign(part, std::make_move_iterator(reply.end()));
  return outcome;
}

class Batch {
 public:
  explicit Batch(const Tasks& tasks)
      : tasks_(tasks),
        shows_progress_(tasks.count > 1 && system::IsTerminal(stderr)),
        outcomes_(tasks.count),
        finished_(tasks.count) {}

  void Work() {
    for (size_t index = next_++; index < tasks_.count && !stopped_; index = next_++) {
      Finish(index, tasks_.run(index));
    }
  }

  // As Work does on `count` threads, for jobs that may fork and so must each be alone in a process.
  void WorkApart(size_t count) {
    const auto finish = [&](size_t index, const Status& status, system::Reply reply) {
      Finish(index, status.ok() ? Unpack(std::move(reply)) : Failed(tasks_.name(index), status));
    };
    system::RunApart({tasks_.count, [&] { return stopped_.load(); },
                      [&](size_t index) { return Pack(tasks_.run(index)); }, finish},
                     count);
  }

  std::vector<Outcome> TakeOutcomes() { return std::move(outcomes_); }

 private:
  void Finish(size_t index, Outcome outcome) {
    const std::lock_guard lock(mutex_);
    outcomes_[index] = std::move(outcome);
    finished_[index] = true;
    ++finished_count_;

    // Not every console knows escape sequences.
    std::string text = progress_.empty() ? "" : "\r" + std::string(progress_.size(), ' ') + "\r";
    for (; printed_ < outcomes_.size() && finished_[printed_] && !stopped_; ++printed_) {
      stopped_ = !tasks_.take(printed_, outcomes_[printed_]);
      text += std::exchange(outcomes_[printed_].log, {});
    }
    if (shows_progress_ && finished_count_ < outcomes_.size() && !stopped_) {
      progress_ = tasks_.verb + " " + std::to_string(finished_count_) + "/" +
                  std::to_string(outcomes_.size());
      text += progress_;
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
  std::string progress_;  // The latest line.
};

}  // namespace

std::vector<Outcome> RunTasks(const Command& command, const Tasks& tasks) {
  Batch batch(tasks);
  const size_t count = std::clamp<size_t>(tasks.count, 1, Cores(command));
  if (count > 1 && RunsStockPasses(command)) {
    batch.WorkApart(count);
  } else {
    system::RunOnThreads(count, [&] { batch.Work(); });
  }
  return batch.TakeOutcomes();
}

std::vector<Outcome> RunJobs(const Command& command) {
  return RunTasks(command, {.count = command.jobs.size(),
                            .name = [&](size_t i) { return command.jobs[i].input; },
                            .run = [&](size_t i) { return RunJob(command, command.jobs[i]); }});
}

}  // namespace spvfold::cli
