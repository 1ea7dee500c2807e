spvfold_add_test(passes
  SOURCES decorations_test.cpp legalize_test.cpp pipeline_test.cpp single_pass_test.cpp
  DEPENDS spvfold_test_folding spvfold_test_ir)
target_compile_definitions(passes_test PRIVATE SPVFOLD_DOCS_DIR="${PROJECT_SOURCE_DIR}/docs")
