spvfold_add_layer(analysis
  SOURCES block_layout.cpp calls.cpp cost.cpp dependences.cpp facts.cpp feeds.cpp
          float_ranges.cpp int_ranges.cpp interface.cpp lanes.cpp liveness.cpp loops.cpp
          memory.cpp ranges.cpp resources.cpp strict.cpp uniformity.cpp
  DEPENDS spvfold_ir)
