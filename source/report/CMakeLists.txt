spvfold_add_layer(report
  SOURCES dependence.cpp measure.cpp remarks.cpp report.cpp source_map.cpp stayed.cpp
  DEPENDS spvfold_preshader)
