spvfold_add_layer(algebra
  SOURCES algebra.cpp cone.cpp demand.cpp forms.cpp gather_calls.cpp graph.cpp layers.cpp
          gate.cpp sum_speller.cpp narrow.cpp plan.cpp plan_commit.cpp
          quaternion_forms.cpp regroup.cpp resynthesis.cpp roles.cpp shapes.cpp synthesis.cpp
          uniform_forms.cpp uniform_parts.cpp vector_matrix_chains.cpp
  DEPENDS spvfold_rules)
