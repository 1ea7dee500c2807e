spvfold_add_layer(preshader
  SOURCES binding.cpp formulas.cpp header.cpp operations.cpp program.cpp run.cpp scalarize.cpp
          selection.cpp split.cpp
  DEPENDS spvfold_bake)
target_include_directories(spvfold_preshader SYSTEM PUBLIC "${SPVFOLD_XXHASH_INCLUDE_DIR}")
