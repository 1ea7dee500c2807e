spvfold_add_layer(analysis
  SOURCES calls.cpp facts.cpp known_bits.cpp lanes.cpp loops.cpp memory.cpp strict.cpp
  DEPENDS spvfold_ir)
