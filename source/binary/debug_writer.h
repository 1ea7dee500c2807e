// Puts debug information back among the instructions.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "ir/module.h"

namespace spvfold::binary {

class Emitter;

class DebugWriter {
 public:
  // Adds the globals that it will need, so it must come before the emitter.
  explicit DebugWriter(ir::Module& module);

  // After the function's variables.
  void BeginBody(Emitter& out, const ir::Function& function);
  // The values that stand before a node.
  void WriteValues(Emitter& out, ir::Id node);
  // Puts the node's scope and line in force. One with no origin leaves them as they are.
  void WritePlace(Emitter& out, ir::Id node);
  void BlockEnded() {
    scope_ = {};
    line_ = {};
  }

  // Once the functions are written: what describes a variable or a function that went names none.
  void ForgetRemoved(const Emitter& out);

 private:
  struct Scope {
    ir::Id lexical;
    ir::Id inlined_at;

    bool operator==(const Scope&) const = default;
  };
  struct Place {
    Scope scope;
    ir::Id line;
  };
  struct Subject {
    Scope scope;
    std::vector<ir::Id> indices;
  };

  ir::Id AddGlobal(ir::Id like, DebugOp op, std::vector<ir::Id> ids, const uint32_t* first_literal);
  Place Resolve(ir::Id origin, ir::Id outer);
  ir::Id SiteOf(ir::Id call, ir::Id outer);
  ir::Id Rebase(ir::Id site, ir::Id outer, uint32_t depth);
  void Prepare(ir::DebugInfo::SubjectId id);
  void Prepare(const ir::Function& function, const ir::DebugInfo::Function& about);

  void Write(Emitter& out, ir::Id like, DebugOp op, const std::vector<ir::Id>& ids);
  void ChangeScope(Emitter& out, Scope scope);
  void WriteNote(Emitter& out, DebugOp op, ir::DebugInfo::Note note);

  ir::Module& module_;
  const ir::DebugInfo& debug_;
  ir::SideTable<Place> places_;
  std::map<ir::DebugInfo::SubjectId, Subject> subjects_;
  // From a call, or a DebugInlinedAt of the input, and the site around it, to a new DebugInlinedAt.
  std::map<std::pair<ir::Id, ir::Id>, ir::Id> sites_;
  std::map<ir::Id, ir::Id> nones_;  // The DebugInfoNone of each set.
  Scope scope_;
  ir::Id line_;
};

}  // namespace spvfold::binary
