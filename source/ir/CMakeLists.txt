spvfold_add_layer(ir
  SOURCES annotations.cpp constants.cpp float_controls.cpp module.cpp policy.cpp traits.cpp
          types.cpp
  DEPENDS spvfold_eval)
