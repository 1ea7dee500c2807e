// usage: mini-compiler SHADER.vert|frag|comp OUT.spv
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spvfold/spvfold.h>

#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace {

std::optional<EShLanguage> StageOf(const std::string& path) {
  if (path.ends_with(".vert")) return EShLangVertex;
  if (path.ends_with(".frag")) return EShLangFragment;
  if (path.ends_with(".comp")) return EShLangCompute;
  return std::nullopt;
}

// Empty after printing the compiler's errors.
std::vector<uint32_t> Compile(const std::string& source, const char* name, EShLanguage stage) {
  const char* text = source.c_str();
  glslang::TShader shader(stage);
  shader.setStringsWithLengthsAndNames(&text, nullptr, &name, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);

  glslang::TProgram program;
  program.addShader(&shader);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  std::vector<uint32_t> words;
  if (shader.parse(GetDefaultResources(), 450, false, rules) && program.link(rules)) {
    glslang::GlslangToSpv(*program.getIntermediate(stage), words);
  } else {
    std::cerr << shader.getInfoLog() << program.getInfoLog();
  }
  return words;
}

int Fail(const char* path, const char* cause) {
  std::cerr << path << ": " << cause << "\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::optional<EShLanguage> stage = argc == 3 ? StageOf(argv[1]) : std::nullopt;
  if (!stage) {
    std::cerr << "usage: mini-compiler SHADER.vert|frag|comp OUT.spv\n";
    return 2;
  }
  std::ostringstream source;
  if (!(source << std::ifstream(argv[1]).rdbuf())) return Fail(argv[1], "missing or empty");

  glslang::InitializeProcess();
  const std::vector<uint32_t> compiled = Compile(source.str(), argv[1], *stage);
  glslang::FinalizeProcess();
  if (compiled.empty()) return 1;

  const spvfold::Result folded = spvfold::Fold(compiled);
  for (const spvfold::Diagnostic& diagnostic : folded.diagnostics) {
    std::cerr << argv[1] << ": " << diagnostic.message << "\n";
  }
  if (!folded.ok) return 1;

  std::ofstream out(argv[2], std::ios::binary);
  out.write(reinterpret_cast<const char*>(folded.words.data()),
            static_cast<std::streamsize>(folded.words.size() * sizeof(uint32_t)));
  if (!out.flush()) return Fail(argv[2], "cannot be written");
  std::cout << compiled.size() << " words folded to " << folded.words.size() << "\n";
}
