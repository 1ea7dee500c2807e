spvfold_add_layer(rules
  SOURCES builder.cpp builder_evaluate.cpp builder_rewrite.cpp composite_rules.cpp file_rule.cpp
          float_rules.cpp signatures.cpp
          integer_rules.cpp lanes.cpp logic_rules.cpp mask_rules.cpp matcher.cpp range_rules.cpp table.cpp
          vector_matrix_rules.cpp
  DEPENDS spvfold_analysis)
# In one unit with the builder, they would use up what the compiler may inline there.
set_source_files_properties(file_rule.cpp signatures.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
