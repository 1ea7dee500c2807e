#include "ir/place_values.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/origin.h"
#include "ir/traits.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::ir {
namespace {

using SubjectId = DebugInfo::SubjectId;
using Note = DebugInfo::Note;

// What a debugger shows depends on the path that it took.
constexpr Id kUnknown{UINT32_MAX};

class Placer : public Visitor<Placer> {
 public:
  Placer(const Module& module, DebugInfo& debug)
      : Visitor(module),
        debug_(debug),
        subjects_(debug.subjects.size()),
        steps_left_(kBaseSteps + kDebugStepsPerChange * debug.history.size()) {}

  void Run(const Function& function, std::vector<Note>& declares) {
    for (const Id id : function.parameters) Define(id);
    for (const Id id : function.variables) Define(id);
    std::erase_if(declares, [&](Note note) { return !IsInMemory(note.value); });
    for (const Note note : declares) subjects_[note.subject].in_memory = true;

    function.structured ? VisitRegion(function.body) : VisitBlocks(function.body);
    // Notes that stop halfway would be stale, so past the budget there are none.
    for (size_t i = 0; i < notes_.size() && steps_left_ != 0; ++i)
      debug_.values[notes_[i].first.index].push_back(notes_[i].second);
    notes_.clear();
    Undefine(0);
  }

  void VisitPhi(Id phi) { Define(phi); }

  void VisitNode(Id id) {
    ShowBefore(id, id);
    Define(id);
  }

  void VisitConstruct(Id id) {
    ShowBefore(id, id);
    const Construct construct = module_.construct(id);
    if (module_[id].op == Op::Loop) return VisitLoop(construct);
    const size_t defined = defined_list_.size();
    const size_t start = trail_.size();
    std::vector<SubjectId> touched;
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      // A case may be fallen into.
      if (module_[construct.region(i)].entry) Doubt(touched);
      VisitRegion(construct.region(i));
      Undefine(defined);
      for (const Shown& shown : Rewind(start)) touched.push_back(shown.subject);
    }
    Doubt(touched);
  }

 private:
  struct State {
    Id value;  // At the cursor's time.
    Id shown;
    bool dirty = false;  // The two may differ.
    bool in_memory = false;
    uint32_t stamp = 0;
  };
  // What a subject showed before the note at `anchor`.
  struct Shown {
    SubjectId subject;
    Id value;
    Id anchor;
  };

  bool Spend(size_t steps) {
    steps_left_ -= std::min<uint64_t>(steps_left_, steps);
    return steps_left_ != 0;
  }

  void Define(Id id) {
    if (!std::exchange(defined_[id], true)) defined_list_.push_back(id);
  }

  void Undefine(size_t count) {
    for (; defined_list_.size() > count; defined_list_.pop_back())
      defined_[defined_list_.back()] = false;
  }

  bool IsInMemory(Id pointer) const {
    const Node& node = module_[pointer];
    return defined_.Get(pointer) ||
           (node.op == Op::OpVariable && node.has(Node::kGlobal) && !node.has(Node::kLocalMemory));
  }

  // An image or a sampler is written only where it is used.
  bool IsAvailable(Id value) const {
    const Node& node = module_[value];
    if (node.op == Op::OpUndef || debug_.altered.Get(value) ||
        module_.type(node.type).kind == Type::Kind::kHandle)
      return false;
    return node.has(Node::kGlobal) ? !node.has(Node::kLocalMemory) && node.op != Op::OpFunction
                                   : defined_.Get(value);
  }

  void Dirty(SubjectId subject) {
    if (!std::exchange(subjects_[subject].dirty, true)) dirty_.push_back(subject);
  }

  void Seek(uint32_t time) {
    if (!Spend(std::max(time, cursor_) - std::min(time, cursor_))) return;
    while (cursor_ != time) {
      const bool forward = cursor_ < time;
      const DebugInfo::Change& change = debug_.history[forward ? cursor_++ : --cursor_];
      subjects_[change.subject].value = forward ? change.after : change.before;
      Dirty(change.subject);
    }
  }

  void SetShown(SubjectId subject, Id value, Id anchor) {
    trail_.push_back({subject, std::exchange(subjects_[subject].shown, value), anchor});
  }

  // Brings the debugger to the time of `timed`.
  void ShowBefore(Id anchor, Id timed) {
    // What an instruction uses dominates it.
    for (const uint32_t operand : module_.operand_words(anchor)) {
      if (module_[Id{operand}].type) Define({operand});
    }
    const uint32_t time = VisitOf(module_, module_[timed].origin).time;
    if (time < debug_.first_time) return;
    Seek(time - debug_.first_time);
    for (const SubjectId subject : dirty_) {
      State& state = subjects_[subject];
      state.dirty = false;
      if (!state.value || subjects_[debug_.subjects[subject].declared].in_memory) continue;
      const Id value = IsAvailable(state.value) ? state.value : debug_.subjects[subject].gone;
      if (value == state.shown) continue;
      SetShown(subject, value, anchor);
      notes_.emplace_back(anchor, Note{subject, value});
    }
    dirty_.clear();
  }

  // The first entry of each subject from here on the trail.
  std::vector<Shown> FirstShown(size_t start) {
    std::vector<Shown> first;
    ++stamp_;
    if (!Spend(trail_.size() - start)) return first;
    for (size_t i = start; i < trail_.size(); ++i) {
      if (std::exchange(subjects_[trail_[i].subject].stamp, stamp_) != stamp_)
        first.push_back(trail_[i]);
    }
    return first;
  }

  std::vector<Shown> Rewind(size_t start) {
    std::vector<Shown> first = FirstShown(start);
    trail_.resize(start);
    for (const Shown& shown : first) {
      subjects_[shown.subject].shown = shown.value;
      Dirty(shown.subject);
    }
    return first;
  }

  void Doubt(SubjectId subject) {
    if (subjects_[subject].shown != kUnknown) SetShown(subject, kUnknown, {});
    Dirty(subject);
  }

  void Doubt(const std::vector<SubjectId>& subjects) {
    if (!Spend(subjects.size())) return;
    for (const SubjectId subject : subjects) Doubt(subject);
  }

  void VisitLoop(const Construct& loop) {
    const Region body = module_[loop.region(0)];
    const Label next = module_[module_[loop.region(1)].entry];
    for (const Id phi : module_.ids(module_[body.entry].phis)) Define(phi);
    const size_t defined = defined_list_.size();
    const size_t start = trail_.size();
    VisitRegion(loop.region(0));
    const LabelId end = module_.exit(module_.last(loop.region(0))).label;
    if (next.edges != 1 || end != module_[loop.region(1)].entry) Undefine(defined);
    for (const Shown& shown : FirstShown(start)) Doubt(shown.subject);
    VisitRegion(loop.region(1));
    Undefine(defined);

    // Each iteration must begin as the first does.
    const Id top = module_.at(body.nodes, 0);
    for (const Shown& shown : FirstShown(start)) {
      const Id value = shown.value == kUnknown ? debug_.subjects[shown.subject].gone : shown.value;
      if (value && shown.anchor != top) notes_.emplace_back(top, Note{shown.subject, value});
      Doubt(shown.subject);
    }
  }

  // The walk begins every block but the first in one state, so each block ends by showing that.
  void VisitBlocks(RegionId body) {
    const std::span<const Id> nodes = module_.ids(module_[body].nodes);
    const auto is_label = [&](Id id) { return module_[id].op == Op::OpLabel; };
    const auto second = std::find_if(nodes.begin() + 1, nodes.end(), is_label);
    size_t defined = 0;
    bool ended = false;
    for (auto at = nodes.begin(); at != nodes.end(); ++at) {
      const Op op = module_[*at].op;
      if (at == second) defined = defined_list_.size();
      if (op == Op::OpLabel) {
        ended = false;
        if (at >= second) Undefine(defined);
      } else if (op == Op::OpPhi) {
        Define(*at);
      } else if (op != Op::OpSelectionMerge && op != Op::OpLoopMerge &&
                 !HasTrait(op, kTerminator)) {
        VisitNode(*at);
      } else if (!std::exchange(ended, true)) {
        ShowBefore(*at, second != nodes.end() ? *second : *at);
      }
    }
  }

  DebugInfo& debug_;
  std::vector<State> subjects_;
  std::vector<SubjectId> dirty_;
  std::vector<Shown> trail_;
  std::vector<std::pair<Id, Note>> notes_;
  SideTable<bool> defined_;  // Known to dominate the node being visited.
  std::vector<Id> defined_list_;
  uint64_t steps_left_;
  uint32_t cursor_ = 0;
  uint32_t stamp_ = 0;
};

}  // namespace

void PlaceValues(Module& module) {
  DebugInfo& debug = module.debug;
  if (std::exchange(debug.placed, true)) return;
  debug.values.clear();
  Placer placer(module, debug);
  for (size_t i = 0; i < debug.functions.size(); ++i) {
    const Function& function = module.functions[i];
    if (function.live && function.body) placer.Run(function, debug.functions[i].declares);
  }
  debug.first_time = debug.now() + 1;
  debug.history.clear();
}

}  // namespace spvfold::ir
