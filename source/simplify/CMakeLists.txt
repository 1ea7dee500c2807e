spvfold_add_layer(simplify
  SOURCES access_log.cpp environment.cpp joins.cpp journal.cpp local_copies.cpp local_memory.cpp
          steady_phi.cpp walk.cpp walk_branches.cpp walk_loops.cpp
  DEPENDS spvfold_rules)
