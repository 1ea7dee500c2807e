spvfold_add_layer(report
  SOURCES dependence.cpp measure.cpp profile.cpp remarks.cpp report.cpp source_map.cpp stayed.cpp
          turns.cpp
  DEPENDS spvfold_preshader)
