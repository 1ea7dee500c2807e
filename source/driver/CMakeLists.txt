spvfold_add_layer(driver
  SOURCES fold.cpp input.cpp link.cpp measure.cpp program.cpp recipe.cpp split.cpp
  DEPENDS spvfold_report spvfold_verify)
