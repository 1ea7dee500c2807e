spvfold_add_layer(ir
  SOURCES annotations.cpp checker.cpp constants.cpp editor.cpp float_controls.cpp loop_shape.cpp
          module.cpp new_block.cpp origin.cpp place_values.cpp policy.cpp printer.cpp traits.cpp types.cpp
  DEPENDS spvfold_eval)
