#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <stdexcept>

#include "support/spirv.h"

namespace spvfold::test {
static_assert(static_cast<int>(Stage::kMesh) == EShLangMesh);

bool DebugBuildsMayCrash() { return glslang::GetVersion().major < 13; }

Words CompileGlsl(std::string_view source, Stage stage, bool debug) {
  static const bool initialized = glslang::InitializeProcess();
  if (!initialized) throw std::runtime_error("cannot start glslang");

  const auto language = static_cast<EShLanguage>(stage);
  const bool recent =
      stage >= Stage::kRayGeneration || source.find("GL_EXT_ray_query") != std::string_view::npos;
  const std::string text(source);
  const char* const strings[] = {text.c_str()};
  glslang::TShader shader(language);
  const char* const names[] = {"shader.glsl"};
  shader.setStringsWithLengthsAndNames(strings, nullptr, names, 1);
  shader.setDebugInfo(debug);
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan,
                      recent ? glslang::EShTargetVulkan_1_2 : glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv,
                      recent ? glslang::EShTargetSpv_1_4 : glslang::EShTargetSpv_1_3);

  const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules |
                                                 (debug ? EShMsgDebugInfo : EShMsgDefault));
  if (!shader.parse(GetDefaultResources(), 450, false, messages)) {
    throw std::runtime_error(std::string("cannot compile: ") + shader.getInfoLog() + text);
  }
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages)) {
    throw std::runtime_error(std::string("cannot link: ") + program.getInfoLog() + text);
  }
  Words words;
  glslang::SpvOptions options;
  options.generateDebugInfo = options.emitNonSemanticShaderDebugInfo = debug;
  glslang::GlslangToSpv(*program.getIntermediate(language), words, &options);
  return words;
}

}  // namespace spvfold::test
