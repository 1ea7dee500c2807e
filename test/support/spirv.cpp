#include "support/spirv.h"

#include <filesystem>
#include <fstream>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <stdexcept>

namespace spvfold::test {
namespace {

spv_target_env ParseEnv(const char* name) {
  spv_target_env env{};
  if (!spvParseTargetEnv(name, &env)) throw std::runtime_error(std::string("unknown env ") + name);
  return env;
}

spvtools::MessageConsumer AppendTo(std::string& log) {
  return [&log](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    log.append(message).append("\n");
  };
}

}  // namespace

Words Assemble(std::string_view text, const char* env) {
  std::string log;
  spvtools::SpirvTools tools(ParseEnv(env));
  tools.SetMessageConsumer(AppendTo(log));
  Words words;
  if (!tools.Assemble(text.data(), text.size(), &words)) {
    throw std::runtime_error("cannot assemble: " + log + std::string(text));
  }
  return words;
}

Words ReadModule(const std::string& path) {
  Words words(std::filesystem::file_size(path) / sizeof(uint32_t));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), std::ssize(words) * 4);
  return words;
}

std::string Disassemble(std::span<const uint32_t> words) {
  std::string log;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(AppendTo(log));
  std::string text;
  if (!tools.Disassemble(words.data(), words.size(), &text)) {
    throw std::runtime_error("cannot disassemble: " + log);
  }
  return text;
}

std::string Validate(std::span<const uint32_t> words, const char* env) {
  std::string log;
  spvtools::SpirvTools tools(ParseEnv(env));
  tools.SetMessageConsumer(AppendTo(log));
  return tools.Validate(words.data(), words.size()) ? "" : "invalid module: " + log;
}

Words SpirvOpt(std::span<const uint32_t> words, const std::vector<std::string>& flags) {
  std::string log;
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.SetMessageConsumer(AppendTo(log));
  Words result;
  if (!optimizer.RegisterPassesFromFlags(flags) ||
      !optimizer.Run(words.data(), words.size(), &result)) {
    throw std::runtime_error("spirv-opt failed: " + log);
  }
  return result;
}

}  // namespace spvfold::test
