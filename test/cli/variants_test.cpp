// Sets of results: variants, pipelines, preshaders, and the inputs of a whole tree.
#include <nlohmann/json.hpp>

#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Sets : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    Write("a.vert.spv", CompileGlsl(R"(#version 450
      layout(binding = 0) uniform Camera { mat4 P, V; float gain; } camera;
      layout(location = 0) in vec4 p;
      layout(location = 0) out float depth;
      void main() { gl_Position = camera.P * camera.V * p; depth = exp(p.z); })",
                                    Stage::kVertex));
    Write("a.frag.spv", CompileGlsl(R"(#version 450
      layout(constant_id = 0) const int LIGHTS = 1;
      layout(constant_id = 1) const bool FOG = false;
      layout(constant_id = 2) const bool IDLE = false;
      layout(binding = 1) uniform Scene { vec4 tint; float gain; } scene;
      layout(binding = 2) uniform sampler2D haze;
      layout(location = 0) in float depth;
      layout(location = 0) out vec4 color;
      void main() {
        color = scene.tint * float(min(LIGHTS, 2)) * sin(scene.gain);
        if (FOG) color += texture(haze, vec2(depth));
      })",
                                    Stage::kFragment));
  }

  nlohmann::json Manifest(const std::string& name = "out/m.json") const {
    return nlohmann::json::parse(Read(name));
  }
  std::string Text(const std::string& name) const { return Disassemble(ReadWords(name)); }
};

constexpr const char* kAxes =
    " --vary 'LIGHTS=[1,2,4]' --vary 'FOG=[false,true]' --vary 'IDLE=[false,true]' --out-dir out "
    "--manifest out/m.json";

TEST_F(Sets, VariantsShareFilesAndComeInOrder) {
  const Finished run = Shell(std::string("spirv-fold a.frag.spv") + kAxes);
  EXPECT_EQ(run.err, "spirv-fold: 12 variants, 4 differ; IDLE changed nothing\n");
  const nlohmann::json variants = Manifest()["variants"];
  ASSERT_EQ(variants.size(), 12);
  EXPECT_EQ(Manifest()["schema_version"], 1);
  EXPECT_EQ(variants[6]["input"], "a.frag.spv");
  EXPECT_EQ(variants[6]["values"].dump(), R"({"FOG":true,"IDLE":false,"LIGHTS":2})");
  EXPECT_EQ(variants[6]["output"], variants[11]["output"]);
  EXPECT_EQ(List("out").size(), 5);
  EXPECT_THAT(
      Shell("spirv-fold a.frag.spv --set LIGHTS=2 --set FOG=true --set IDLE=false -o one.spv"),
      SucceedsQuietly());
  EXPECT_EQ(Read("out/" + variants[6]["output"].get<std::string>()), Read("one.spv"));

  const std::string manifest = Read("out/m.json");
  EXPECT_EQ(Shell(std::string("rm -r out && spirv-fold -j1 --verify a.frag.spv") + kAxes).status,
            0);
  EXPECT_EQ(Read("out/m.json"), manifest);
}

TEST_F(Sets, AVariantsFileCombinesWithAxesAndStockPasses) {
  Write("v.json",
        "\xEF\xBB\xBF[\r\n{\"LIGHTS\": 1}, // few\r\n{\"LIGHTS\": 2, \"tint\": [1, 0, 0, 1]}]");
  EXPECT_EQ(Shell("spirv-fold -O a.frag.spv --variants v.json --vary 'FOG=[false,true]' --set "
                  "gain=1 --out-dir out/deep --manifest m.json")
                .status,
            0);
  EXPECT_EQ(Manifest("m.json")["variants"].size(), 4);
  EXPECT_THAT(Text(Manifest("m.json")["variants"][3]["output"]), Not(HasSubstr(" Sin ")));
}

TEST_F(Sets, AMistakeNamesItsVariantAndNothingIsWritten) {
  Write("v.json", "[{\"LIGHTS\": 1},\n{\"LIGHTS\": 2.5}]");
  EXPECT_THAT(Shell("spirv-fold a.frag.spv --variants v.json --out-dir out"),
              FailsWith(1, "variant 2 {\"LIGHTS\":2.5}: v.json: line 2"));
  EXPECT_THAT(Shell("spirv-fold a.frag.spv --vary 'LIGHT=[1]' --out-dir out"),
              FailsWith(1, "did you mean `LIGHTS`"));
  EXPECT_THAT(Shell("spirv-fold a.frag.spv --vary LIGHTS=1,2 --out-dir out"),
              FailsWith(2, "JSON array"));
  EXPECT_THAT(Shell("spirv-fold a.frag.spv --vary \"LIGHTS=[$(seq -s, 300)]\" --vary \"gain=[$(seq "
                    "-s, 300)]\" --out-dir out"),
              FailsWith(2, "the limit is 65536"));
  EXPECT_THAT(
      Shell("spirv-fold a.frag.spv --vary 'FOG=[true]' --out-dir out --manifest a.frag.spv"),
      FailsWith(2, "written over"));
  EXPECT_FALSE(std::filesystem::exists(Path("out")));
}

TEST_F(Sets, LinkedVariantsShareAPreshaderAndAnEmbeddedTable) {
  const Finished run = Shell(
      std::string("spirv-fold --link a.frag.spv a.vert.spv --verify --preshader p.h --embed t.h") +
      kAxes);
  EXPECT_THAT(run.err, HasSubstr("24 verified, 0 different, 0 not verified"));
  const nlohmann::json variants = Manifest()["variants"];
  ASSERT_EQ(variants.size(), 24);
  EXPECT_THAT(Text("out/" + variants[1]["output"].get<std::string>()), Not(HasSubstr(" Exp ")));
  EXPECT_THAT(Text("out/" + variants[5]["output"].get<std::string>()), HasSubstr(" Exp "));
  EXPECT_EQ(variants[0]["preshaders"], variants[1]["preshaders"]);
  EXPECT_THAT(Read("out/" + variants[0]["preshaders"][0].get<std::string>()),
              HasSubstr("_SOURCE_COUNT 2u"));
  EXPECT_THAT(
      Read("t.h"),
      HasSubstr("a_vert_spv_find(long long v0_LIGHTS, long long v1_FOG, long long v2_IDLE)"));
}

TEST_F(Sets, TheEmbeddedTableTakesFloatsAndText) {
  EXPECT_EQ(Shell("spirv-fold a.frag.spv --vary 'gain=[0.1,2]' --vary "
                  "'tint=[[0,0,0,1],[\"inf\",0,0,1]]' --out-dir out --embed t.h")
                .status,
            0);
  Write("t.c", R"(#include "t.h"
    int main(void) {
      const spvfold_embedded* found = a_frag_spv_find(0.1f, "[\"inf\",0,0,1]");
      return !found || found->words[0] != 0x07230203 || a_frag_spv_find(1, "[0,0,0,1]") || found == a_frag_spv_find(2, "[0,0,0,1]");
    }
)");
  EXPECT_THAT(Shell(SPVFOLD_CC " -std=c99 -Wall -Wextra -pedantic -Werror t.c -o t && ./t"),
              SucceedsQuietly());
}

TEST_F(Sets, APreshaderGoesToItsFileOrBesideEachModule) {
  EXPECT_THAT(Shell("spirv-fold a.vert.spv -o o.spv --preshader 'my sky.pre.h' --preshader p.spv "
                    "--preshader-binding 1.7"),
              SucceedsQuietly());
  EXPECT_THAT(Read("my sky.pre.h"), HasSubstr("#define my_sky_pre_BINDING 7u"));
  EXPECT_EQ(Shell("spirv-fold --compare a.vert.spv o.spv --preshader p.spv").status, 0);
  EXPECT_EQ(Shell("spirv-fold --compare a.vert.spv o.spv").status, 1);
  EXPECT_THAT(
      Shell("spirv-fold a.vert.spv a.frag.spv --out-dir out --preshader any.h --preshader-size 16"),
      SucceedsQuietly());
  EXPECT_THAT(List("out"), ElementsAre("a.frag.pre.h", "a.frag.spv", "a.vert.pre.h", "a.vert.spv"));
}

TEST_F(Sets, APreshaderAvoidsABindingThatAnEarlierPassDrops) {
  const std::string command =
      "spirv-fold -O --set FOG=false --link a.vert.spv a.frag.spv --out-dir out --preshader p.h";
  EXPECT_EQ(Shell(command + " --verify").status, 0);
  EXPECT_THAT(Shell(command + " --preshader-binding 0.2"), FailsWith(1, "which the shader uses"));
}

TEST_F(Sets, BadPreshaderFlags) {
  for (const auto& [flags, message] : {std::pair("--preshader p.txt", "ends in .h"),
                                       {"--preshader o.spv", "written over"},
                                       {"--preshader p.h --preshader-binding 3", "SET.BINDING"},
                                       {"--preshader-size 8", "need --preshader"},
                                       {"--preshader p.h --preshader-size 99999", "16384"}}) {
    EXPECT_THAT(Shell(std::string("spirv-fold a.vert.spv -o o.spv ") + flags),
                FailsWith(2, message));
  }
  // SPIRV-Tools 2023.1 lacks the pass.
  EXPECT_THAT(
      Shell("spirv-fold a.vert.spv -o o.spv --preshader p.h --fold --switch-descriptorset=0:1"),
      testing::AnyOf(FailsWith(2, "before --fold"), FailsWith(2, "v2023.1 refuses")));
  EXPECT_THAT(Shell("spirv-fold a.vert.spv -o o.spv --preshader p.h --preshader-binding 0.0"),
              FailsWith(1, "which the shader uses"));
}

TEST_F(Sets, AFolderKeepsItsPathsAndAListNamesInputs) {
  EXPECT_THAT(
      Shell("mkdir -p t/a t/b && cp in.spv t/a/main.spv && cp in.spvasm t/b/main.spvasm && touch "
            "t/a/notes.txt && spirv-fold t --out-dir t/out && spirv-fold t/ --out-dir t/out"),
      SucceedsQuietly());
  EXPECT_THAT(List("t/out"), ElementsAre("a", "b"));
  EXPECT_THAT(List("t/out/b"), ElementsAre("main.spv"));
  Write("list", "\xEF\xBB\xBF# stages\r\n\"a.vert.spv\"\r\n\r\n  a.frag.spv \r\n");
  EXPECT_THAT(Shell("spirv-fold @list --out-dir out"), SucceedsQuietly());
  EXPECT_THAT(List("out"), ElementsAre("a.frag.spv", "a.vert.spv"));
  EXPECT_THAT(Shell("spirv-fold @none --out-dir out"), FailsWith(2, "@none"));
  EXPECT_THAT(Shell("mkdir e && spirv-fold e --out-dir out"), FailsWith(2, "holds no .spv"));
}

TEST_F(Sets, HexadecimalTextIsRead) {
  for (const char* dump :
       {"od -An -v -tx4 in.spv", "od -An -v -tx1 in.spv",
        "echo // words; od -An -v -tx4 in.spv | sed -E 's/ ([0-9a-f]+)/0x\\1,/g'"}) {
    EXPECT_THAT(Shell("(" + std::string(dump) + ") > in.hex && spirv-fold in.hex -o out.spv"),
                SucceedsQuietly());
    EXPECT_EQ(Read("out.spv"), Expected());
  }
  EXPECT_THAT(Shell("(od -An -v -tx4 in.spv; echo oops) | spirv-fold -o out.spv"),
              FailsWith(1, "hexadecimal text"));
}

TEST_F(Sets, NamesForScriptsAndSharedFiles) {
  const nlohmann::json list =
      nlohmann::json::parse(Shell("spirv-fold --list-constants=json a.frag.spv").out);
  EXPECT_EQ(list["constants"][1].dump(),
            R"({"default":false,"kind":"specialization","name":"FOG","number":"1","type":"bool"})");
  EXPECT_THAT(Shell("spirv-fold a.vert.spv -o o.spv --set FOG=true"), FailsWith(1, "unknown name"));
  EXPECT_THAT(Shell("spirv-fold a.vert.spv -o o.spv --set FOG=true --ignore-unknown-names"),
              SucceedsQuietly());

  Write("two.spv", CompileGlsl("#version 450\nlayout(binding = 0) uniform A { float k; } a; "
                               "layout(binding = 1) uniform B { float k; } b; void main() {}"));
  EXPECT_THAT(Shell("spirv-fold two.spv -o o.spv --set k=1"),
              FailsWith(1, "`k` is ambiguous; write `a.k` or `b.k`"));
}

TEST_F(Sets, UnusedResourcesGoOnlyIfAsked) {
  EXPECT_THAT(Shell("spirv-fold a.frag.spv -o kept.spv --set FOG=false && spirv-fold a.frag.spv -o "
                    "gone.spv --set FOG=false --remove-unused-resources"),
              SucceedsQuietly());
  EXPECT_THAT(Text("kept.spv"), HasSubstr("Binding 2"));
  EXPECT_THAT(Text("gone.spv"),
              testing::AllOf(Not(HasSubstr("Binding 2")), HasSubstr("Binding 1")));
}

TEST_F(Sets, VerifyingIfPossibleOnlyWarns) {
  const std::string command = "spirv-fold a.vert.spv loop.spv --out-dir out --step-budget 1000 ";
  Write("loop.spv", CompileGlsl("#version 450\nlayout(binding = 0) buffer B { uint x; }; void "
                                "main() { for (uint i = 0; i < 99999; ++i) x = x * x + i; }"));
  EXPECT_THAT(Shell(command + "--verify"), FailsWith(3, "1 verified, 0 different, 1 not verified"));
  EXPECT_THAT(Shell(command + "--verify=if-possible -O"),
              FailsWith(0, "warning: loop.spv: not verified"));
}

TEST_F(Sets, CompareTakesFolders) {
  const auto scaled = [](const std::string& by) {
    return CompileGlsl(
        "#version 450\nlayout(binding = 0) buffer B { float x; };\nvoid main() { x *= " + by +
        "; }");
  };
  ASSERT_EQ(Shell("mkdir one two").status, 0);
  Write("one/same.spv", scaled("2.0"));
  Write("two/same.spv", scaled("2.0"));
  const auto same = Shell("spirv-fold --compare one two");
  EXPECT_EQ(same.status, 0);
  EXPECT_THAT(same.out, HasSubstr("1 verified, 0 different, 0 not verified"));
  Write("one/lone.spv", scaled("2.0"));
  EXPECT_EQ(Shell("spirv-fold --compare one two").status, 3);
  Write("one/other.spv", scaled("2.0"));
  Write("two/other.spv", scaled("3.0"));
  const auto mixed = Shell("spirv-fold --compare one two");
  EXPECT_EQ(mixed.status, 1);
  EXPECT_THAT(mixed.out, HasSubstr("other.spv: different"));
  EXPECT_THAT(mixed.out, HasSubstr("lone.spv: not verified: two has no such module"));
  EXPECT_THAT(mixed.out, HasSubstr("1 verified, 1 different, 1 not verified"));
  EXPECT_THAT(Shell("spirv-fold --compare one two/same.spv"), FailsWith(2, "not one of each"));
}

TEST_F(Sets, TheCauseIsNoRuleThatOnlyPreparesTheGround) {
  Write("s.spv", CompileGlsl(R"(#version 450
    layout(binding = 0) buffer B { float x, y; };
    float scale(float v, float k) { return v * k; }
    void main() { float t = x; for (int i = 0; i < 2; ++i) t = scale(t, 0.3 + i); y = t; })"));
  EXPECT_THAT(Shell("spirv-fold s.spv -o o.spv --verify --tolerance 0").err,
              HasSubstr("The cause is rule algebra-"));
}

TEST_F(Sets, ADifferenceNamesItsCause) {
  Write("s.frag",
        "#version 450\nlayout(location = 0) in float x;\nlayout(location = 0) out float y;\nvoid "
        "main() {\n  float t = sin(x);\n  y = t / 3.0 * 7.0;\n}");
  ASSERT_EQ(Shell(SPVFOLD_GLSLANG " -V -g s.frag -o s.spv").status, 0);
  EXPECT_THAT(Shell("spirv-fold s.spv -o o.spv --verify --tolerance 0").err,
              testing::ContainsRegex("The cause is rule [a-z-]+, which fires at s.frag:6;"));
  EXPECT_THAT(
      Shell("spirv-fold s.spv -o o.spv --verify --tolerance 0 --float-mode=exact --strip-debug -O"),
      FailsWith(1, "The cause is --simplify-instructions, a part of -O of SPIRV-Tools"));
}

}  // namespace
}  // namespace spvfold::test
