spvfold_add_layer(preshader
  SOURCES formulas.cpp header.cpp operations.cpp placement.cpp program.cpp runner.cpp scalarize.cpp
          selection.cpp settings.cpp sources.cpp split.cpp
  DEPENDS spvfold_bake)
target_include_directories(spvfold_preshader SYSTEM PUBLIC "${SPVFOLD_XXHASH_INCLUDE_DIR}")
