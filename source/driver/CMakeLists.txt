spvfold_add_layer(driver
  SOURCES advice.cpp entry_point.cpp fold.cpp input.cpp link.cpp measure.cpp pipelines_file.cpp
          program.cpp project.cpp reads.cpp recipe.cpp split.cpp stayed.cpp
  DEPENDS spvfold_report spvfold_rulefile spvfold_verify)
