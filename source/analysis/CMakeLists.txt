spvfold_add_layer(analysis
  SOURCES facts.cpp known_bits.cpp strict.cpp
  DEPENDS spvfold_ir)
