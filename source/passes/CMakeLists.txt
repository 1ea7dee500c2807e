spvfold_add_layer(passes
  SOURCES checks.cpp globals.cpp hoist.cpp legalize.cpp lower_exits.cpp nest_exits.cpp pipeline.cpp
          selects.cpp sweep.cpp tidy.cpp
  DEPENDS spvfold_algebra spvfold_simplify)
