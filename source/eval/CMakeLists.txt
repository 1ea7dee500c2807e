spvfold_add_layer(eval
  SOURCES
    arithmetic.cpp bit_ops.cpp conversion_ops.cpp elementary.cpp elementary_ops.cpp
    evaluate.cpp float_ops.cpp format.cpp geometry_ops.cpp integer_ops.cpp lanewise.cpp linear.cpp
    logical_ops.cpp packing_ops.cpp unrounded.cpp vector_matrix_ops.cpp
  DEPENDS spvfold_grammar)
target_link_libraries(spvfold_eval PRIVATE spvfold::sleef)
target_include_directories(spvfold_eval SYSTEM PUBLIC "${SPVFOLD_ABSEIL_INCLUDE_DIR}")
