// --pipelines: a whole project in one command.
#include <nlohmann/json.hpp>

#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kRun =
    "spirv-fold --pipelines src/p.json --out-dir out --manifest out/m.json";
constexpr const char* kBoth = R"(
  {"name": "lit", "stages": ["mesh.vert.spv", "lit.frag.spv"], "values": {"FOG": true},
   "vary": {"LIGHTS": [1, 2, 4]}},
  {"name": "depth", "stages": ["mesh.vert.spv", "empty.frag.spv"]})";

class Pipelines : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    Shell("mkdir src");
    Write("src/mesh.vert.spv", CompileGlsl(R"(#version 450
      layout(binding = 0) uniform Camera { mat4 P, V; float gain; } camera;
      layout(location = 0) in vec4 p;
      layout(location = 0) out float depth;
      void main() { gl_Position = camera.P * camera.V * p; depth = p.z * camera.gain; })",
                                           Stage::kVertex));
    Write("src/lit.frag.spv", CompileGlsl(R"(#version 450
      layout(constant_id = 0) const int LIGHTS = 1;
      layout(constant_id = 1) const bool FOG = false;
      layout(push_constant) uniform Scene { vec4 tint; float gain; } scene;
      layout(binding = 2) uniform sampler2D haze;
      layout(location = 0) in float depth;
      layout(location = 0) out vec4 color;
      void main() {
        color = scene.tint * float(min(LIGHTS, 2)) * sin(scene.gain);
        if (FOG) color += texture(haze, vec2(depth));
      })",
                                          Stage::kFragment));
    Write("src/empty.frag.spv", CompileGlsl("#version 450\nvoid main() {}", Stage::kFragment));
  }

  Finished Fold(const std::string& pipelines, const std::string& flags = "") const {
    Write("src/p.json", R"({"schema_version": 1, "pipelines": [)" + pipelines + "]}");
    return Shell(kRun + flags);
  }

  nlohmann::json Entries() const { return nlohmann::json::parse(Read("out/m.json"))["variants"]; }
  std::string FileOf(const nlohmann::json& name) const { return "out/" + name.get<std::string>(); }
};

TEST_F(Pipelines, AreLinkedAndShareEqualResults) {
  const Finished run = Fold(kBoth, " --verify");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("2 pipelines, 4 variants, in 5 modules"));
  const nlohmann::json entries = Entries();
  ASSERT_EQ(entries.size(), 8);
  EXPECT_EQ(entries[3]["pipeline"], "lit");
  EXPECT_EQ(entries[3]["input"], "lit.frag.spv");
  EXPECT_EQ(entries[3]["values"].dump(), R"({"FOG":true,"LIGHTS":2})");
  EXPECT_EQ(entries[3]["output"], entries[5]["output"]);
  EXPECT_EQ(entries[3]["reads"][1].dump(), R"({"binding":2,"name":"haze","set":0})");
  EXPECT_EQ(entries[0]["reads"][0]["members"].size(), 3);
  EXPECT_EQ(entries[6]["reads"][0]["members"].dump(),
            R"([{"name":"P","offset":0},{"name":"V","offset":64}])");
  const std::string manifest = Read("out/m.json");
  EXPECT_EQ(Fold(kBoth, " -j1").status, 0);
  EXPECT_EQ(Read("out/m.json"), manifest);
}

TEST_F(Pipelines, ADepthPassAgreesWithItsColourPassOnThePushConstants) {
  for (const std::string passes : {"", " -O --strip-debug"}) {
    const Finished run = Fold(kBoth, " --verify --preshader p.h --preshader-into=push" + passes);
    ASSERT_EQ(run.status, 0) << run.err;
    for (const size_t entry : {0, 6})
      EXPECT_THAT(Read(FileOf(Entries()[entry]["preshaders"][0])), HasSubstr("_OFFSET 32u"));
    EXPECT_EQ(Entries()[6]["preshader_reads"][0]["members"][1]["name"], "V");
  }
}

TEST_F(Pipelines, EachHasItsOwnPreshaderSettings) {
  const Finished run = Fold(R"(
    {"name": "a", "stages": ["mesh.vert.spv", "lit.frag.spv"],
     "preshader": {"into": "0.0", "from": ["Camera"]}},
    {"name": "b", "stages": ["mesh.vert.spv", "empty.frag.spv"]})",
                            " --verify");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(Read(FileOf(Entries()[0]["preshaders"][0])), HasSubstr("_OFFSET 144u"));
  EXPECT_FALSE(Entries()[2].contains("preshaders"));
}

TEST_F(Pipelines, TheEmbeddedTableRunsEachPreshaderThroughOneSignature) {
  ASSERT_EQ(Fold(kBoth, " --freeze-spec-const --preshader p.h --embed all.h").status, 0);
  Write("main.c", R"(#include "all.h"
    #include <stdio.h>
    int main(void) {
      float camera[36] = {3}, scene[8] = {1, 0, 0, 0, 1.57079633f}, result[64];
      const void* sources[all_SOURCE_COUNT];
      const spvfold_embedded* found[] = {lit_mesh_vert_spv_find(1, 1), lit_lit_frag_spv_find(1, 2),
                                         depth_mesh_vert_spv_find()};
      camera[16] = 5;
      sources[all_SOURCE_0_0] = camera;
      sources[all_SOURCE_PUSH] = scene;
      for (int i = 0; i < 3; ++i) {
        float sum = 0;
        found[i]->run(sources, result);
        for (uint32_t j = 0; j < found[i]->result.size / 4; ++j) sum += result[j];
        printf("%g %d\n", sum, (int)found[i]->reads);
      }
      return 0;
    })");
  const Finished run =
      Shell(SPVFOLD_CC " -std=c99 -Wall -Wextra -pedantic -Werror main.c -lm && ./a.out");
  EXPECT_EQ(run.out, "16 3\n17 3\n15 2\n") << run.err;
}

TEST_F(Pipelines, AStageMayBeOneEntryPoint) {
  Write("src/all.spvasm", R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %vs "vs_main" %passed
    OpEntryPoint Fragment %fs "fs_main" %taken %color
    OpExecutionMode %fs OriginUpperLeft
    OpDecorate %passed Location 0
    OpDecorate %taken Location 0
    OpDecorate %color Location 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %grey = OpConstant %float 0.25
    %out = OpTypePointer Output %float
    %in = OpTypePointer Input %float
    %passed = OpVariable %out Output
    %taken = OpVariable %in Input
    %color = OpVariable %out Output
    %vs = OpFunction %void None %fn
    %1 = OpLabel
    OpStore %passed %grey
    OpReturn
    OpFunctionEnd
    %fs = OpFunction %void None %fn
    %2 = OpLabel
    %3 = OpLoad %float %taken
    OpStore %color %3
    OpReturn
    OpFunctionEnd)");
  const Finished run = Fold(R"({"name": "a", "stages": [{"file": "all.spvasm", "entry": "vs_main"},
                                                        {"file": "all.spvasm", "entry": "fs_main"}]})",
                            " --verify");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Entries()[1]["entry"], "fs_main");
  const Words fragment = ReadWords(FileOf(Entries()[1]["output"]));
  EXPECT_EQ(Validate(fragment), "");
  EXPECT_THAT(Disassemble(fragment), testing::AllOf(HasSubstr("0.25"), Not(HasSubstr("vs_main"))));
  EXPECT_THAT(Fold(R"({"name": "a", "stages": ["all.spvasm"]})"),
              FailsWith(1, "the entry points `vs_main`, `fs_main`; name one"));
}

TEST_F(Pipelines, AMistakeNamesTheFileThePipelineAndTheCause) {
  for (const auto& [rest, cause] : {
           std::pair(R"("stages": ["none.spv"])", "none.spv: "),
           {R"("stage": [])", R"(unknown key "stage"; did you mean "stages"?)"},
           {R"("stages": ["mesh.vert.spv", "mesh.vert.spv"])", "mesh.vert.spv and mesh.vert.spv"},
           {R"("stages": ["lit.frag.spv"], "values": {"FGO": true})", "FOG"},
           {R"("stages": ["lit.frag.spv"], "vary": {"LIGHTS": [1, "many"]})", "many"},
           {R"("stages": ["lit.frag.spv"], "preshader": {"from": ["Camera"]})", "no such block"},
           {R"("stages": ["lit.frag.spv"], "preshader": {"into": "0.2"})", "not one uniform block"},
           {R"("stages": [{"file": "lit.frag.spv", "entry": "fs"}])", "only `main`"},
           {R"("stages": ["shaders\new.spv"])", "control character"},
       }) {
    const Finished run = Fold(kBoth + std::string(R"(, {"name": "bad", )") + rest + "}");
    EXPECT_THAT(run, FailsWith(1, "src/p.json: pipeline `bad`")) << rest;
    EXPECT_THAT(run, FailsWith(1, cause)) << rest;
    EXPECT_FALSE(std::filesystem::exists(Path("out/m.json")));
  }
  Write("src/p.json", R"({"schema_version": 2, "pipelines": [], "later": 1})");
  EXPECT_THAT(Shell(kRun), FailsWith(1, "needs a newer spirv-fold"));
}

TEST_F(Pipelines, AFileAsWindowsSavesItGivesTheSame) {
  ASSERT_EQ(Fold(R"({"name": "a", "stages": ["./mesh.vert.spv"]})").status, 0);
  const std::string manifest = Read("out/m.json");
  Write("src/p.json",
        "\xEF\xBB\xBF// Ours\r\n{\"schema_version\": 1,\r\n\"pipelines\": [{\"name\": \"a\", "
        "\"stages\": [\".\\\\mesh.vert.spv\"]}]}\r\n");
  ASSERT_EQ(Shell(kRun).status, 0);
  EXPECT_EQ(Read("out/m.json"), manifest);
}

}  // namespace
}  // namespace spvfold::test
