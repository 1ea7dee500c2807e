spvfold_add_layer(passes
  SOURCES checks.cpp common_arms.cpp dead_stores.cpp globals.cpp hoist.cpp known_paths.cpp legalize.cpp link.cpp
          lower_exits.cpp narrow_loads.cpp nest_exits.cpp pipeline.cpp selects.cpp sweep.cpp
          tidy.cpp
  DEPENDS spvfold_algebra spvfold_simplify)
set_source_files_properties(checks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
