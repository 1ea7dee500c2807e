spvfold_add_layer(analysis
  SOURCES calls.cpp cost.cpp facts.cpp known_bits.cpp lanes.cpp loops.cpp memory.cpp strict.cpp
          uniformity.cpp
  DEPENDS spvfold_ir)
