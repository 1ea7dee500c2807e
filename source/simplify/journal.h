// Writes the history of the source variables while the walk goes. See ir/debug_info.h.
#pragma once

#include <map>
#include <vector>

#include "simplify/environment.h"
#include "simplify/local_memory.h"

namespace spvfold::simplify {

// It only watches: nothing that the walk builds depends on it. A promoted variable has the values
// of its slots. One that a DebugValue assigns has no phis, so it is gone where paths that assigned
// it meet.
class Journal final : Environment::Observer {
 public:
  Journal(ir::Module& module, Environment& environment, const LocalMemory& memory,
          const ir::Substitution& map);

  // Brackets the body of a function whose variables have been declared. `call` is none unless it
  // is being inlined.
  void Enter(uint32_t function, ir::Id call);
  void Leave();

  // The walk has come to this node. What it makes of it stands here, and now.
  void Visit(ir::Id id);

  // The nodes of a region, from this one on, may have run before.
  void Repeats(ir::RegionId region, uint32_t first = 0);

  // Once every function has been walked.
  void Finish();

 private:
  using SubjectId = ir::DebugInfo::SubjectId;

  struct State {
    ir::Id value;
    bool ended = false;
  };
  struct Frame {
    ir::Id call;                              // Its origin.
    std::map<SubjectId, SubjectId> assigned;  // From the body's subjects to those of this call.
    std::vector<SubjectId> subjects;
    std::vector<uint32_t> watched;  // Slots.
  };
  struct Mark {
    size_t trail;
    size_t undone;
  };

  void Changed(uint32_t slot, ir::Id value) override;
  void Opened() override { marks_.push_back({trail_.size(), undone_.size()}); }
  void Closed() override;
  void RolledBack() override;

  SubjectId Add(const ir::DebugInfo::Subject& subject);
  SubjectId InThisCall(SubjectId subject, ir::Id type);
  SubjectId Assigned(ir::DebugInfo::Note note);
  void Declare(ir::DebugInfo::Note note);
  void Log(SubjectId subject, ir::Id value);
  void LogSlot(SubjectId subject, ir::Id value);
  void Assign(SubjectId subject, ir::Id value);

  ir::Module& module_;
  ir::DebugInfo& debug_;
  const Environment& environment_;
  const LocalMemory& memory_;
  const ir::Substitution& map_;
  ir::SideTable<ir::Id> first_origins_;           // Of the nodes that are read, before any visit.
  std::vector<State> states_;                     // By subject.
  std::vector<std::vector<SubjectId>> watchers_;  // By slot.
  std::vector<Frame> frames_;
  std::vector<std::vector<ir::DebugInfo::Note>> declares_;  // Of the functions that are built.
  uint32_t function_ = 0;
  std::vector<ir::DebugInfo::Note> trail_;  // What Assign has overwritten.
  std::vector<SubjectId> undone_;
  std::vector<Mark> marks_;
};

}  // namespace spvfold::simplify
