spvfold_add_layer(rules
  SOURCES builder.cpp builder_evaluate.cpp composite_rules.cpp float_rules.cpp integer_rules.cpp
          known_bits.cpp lanes.cpp logic_rules.cpp matrix_rules.cpp table.cpp
  DEPENDS spvfold_ir)
