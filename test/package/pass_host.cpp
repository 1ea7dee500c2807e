// usage: host IN.spvasm OUT.spv
// A compiler's back end: the fold pass between two runs of the stock performance passes.
#include <spvfold/pass.h>

#include <fstream>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::ostringstream text;
  text << std::ifstream(argv[1]).rdbuf();
  std::vector<uint32_t> words;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Assemble(text.str(), &words)) return 1;

  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_0);
  optimizer.SetMessageConsumer([](spv_message_level_t, const char*, const spv_position_t&,
                                  const char* message) { std::cerr << message << "\n"; });
  optimizer.SetValidateAfterAll(true);
  optimizer.RegisterPerformancePasses();
  optimizer.RegisterPass(spvfold::CreateFoldPass());
  optimizer.RegisterPerformancePasses();
  if (!optimizer.Run(words.data(), words.size(), &words)) return 1;

  std::ofstream(argv[2], std::ios::binary)
      .write(reinterpret_cast<const char*>(words.data()),
             static_cast<std::streamsize>(words.size() * sizeof(uint32_t)));
}
