spvfold_add_layer(passes
  SOURCES common_arms.cpp dead_stores.cpp globals.cpp hoist.cpp known_paths.cpp legalize.cpp link.cpp
          lower_exits.cpp narrow_loads.cpp nest_exits.cpp position.cpp selects.cpp sweep.cpp
          tidy.cpp turns.cpp
  DEPENDS spvfold_algebra spvfold_simplify)
