set(generated "${PROJECT_BINARY_DIR}/generated/grammar")
add_custom_command(
  OUTPUT "${generated}/enums.h" "${generated}/encoding.h" "${generated}/tables.inc"
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/generate.py"
          "${SPVFOLD_GRAMMAR_DIR}" "${generated}"
  DEPENDS generate.py "${SPVFOLD_GRAMMAR_DIR}/spirv.core.grammar.json"
          "${SPVFOLD_GRAMMAR_DIR}/extinst.debuginfo.grammar.json"
          "${SPVFOLD_GRAMMAR_DIR}/extinst.opencl.debuginfo.100.grammar.json"
          "${SPVFOLD_GRAMMAR_DIR}/extinst.nonsemantic.shader.debuginfo.100.grammar.json"
          "${SPVFOLD_GRAMMAR_DIR}/extinst.glsl.std.450.grammar.json"
          "${SPVFOLD_GRAMMAR_DIR}/extinst.opencl.std.100.grammar.json"
  COMMENT "Generating the grammar tables"
  VERBATIM)

spvfold_add_layer(grammar SOURCES grammar.cpp "${generated}/enums.h" "${generated}/tables.inc")
