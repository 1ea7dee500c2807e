spvfold_add_layer(passes
  SOURCES bake_constants.cpp bake_members.cpp baked_sizes.cpp baked_value.cpp dependence.cpp
          environment.cpp facts.cpp globals.cpp hoist.cpp joins.cpp local_memory.cpp lower_exits.cpp
          nest_exits.cpp pipeline.cpp selects.cpp steady_phi.cpp strict.cpp sweep.cpp tidy.cpp
          walk.cpp walk_branches.cpp walk_loops.cpp
  DEPENDS spvfold_algebra spvfold_binary spvfold_rules)
