// --verify and --compare.
#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;

constexpr char kLosesBits[] = " --relax-float-ops --convert-relaxed-to-half";

class VerifyTest : public ProgramTest {
 protected:
  void WriteShader(const std::string& name, const std::string& value) const {
    Write(name, CompileGlsl(R"(#version 450
      layout(location = 0) in vec4 v;
      layout(location = 0) out vec4 color;
      layout(constant_id = 0) const float k = 2.0;
      void main() { color = )" + value +
                                "; }",
                            Stage::kFragment));
  }
};

TEST_F(VerifyTest, ReportsAndWritesAGoodResult) {
  EXPECT_THAT(Shell("spirv-fold --verify in.spv -o out.spv"), FailsWith(0, "in.spv: verified"));
  EXPECT_EQ(Read("out.spv"), Expected());
  EXPECT_THAT(Shell("spirv-fold --verify --float-mode=exact in.spv -o out.spv"),
              FailsWith(0, "0 absolute, 0 relative, 0 ULP"));
}

TEST_F(VerifyTest, KeepsTheOldOutputWhenTheResultDiffers) {
  WriteShader("a.spv", "v * k");
  Write("out.spv", "old");
  for (const std::string flags :
       {"", "--freeze-spec-const", "--set-spec-const-default-value=0:3", "--set k=3"}) {
    EXPECT_THAT(Shell("spirv-fold --verify --tolerance 0 a.spv -o out.spv " + flags + kLosesBits),
                FailsWith(1, "v[0] = "))
        << flags;
    EXPECT_EQ(Read("out.spv"), "old");
  }
}

TEST_F(VerifyTest, TheReferenceGetsTheChangesThatWereAskedFor) {
  Write("a.spv", CompileGlsl(R"(#version 450
    layout(local_size_x_id = 0) in;
    layout(constant_id = 0) const uint size = 4;
    layout(constant_id = 1) const int k = 2;
    layout(binding = 0) buffer Data { int d[]; };
    void main() { d[gl_LocalInvocationIndex] *= k * int(size); })"));
  const std::string defaults = " --set-spec-const-default-value=1:7";
  for (const std::string& flags :
       {defaults, defaults + " --freeze-spec-const", " --freeze-spec-const" + defaults,
        defaults + " --set k=9 --freeze-spec-const", " --set size=8" + defaults + " -O"}) {
    EXPECT_THAT(Shell("spirv-fold --verify a.spv -o b.spv" + flags), FailsWith(0, ": verified"))
        << flags;
  }
  const Finished moved = Shell("spirv-fold --verify a.spv -o b.spv --switch-descriptorset=0:2");
  EXPECT_THAT(moved, testing::AnyOf(FailsWith(0, ": verified"), FailsWith(2, "refuses")));
}

TEST_F(VerifyTest, SuppliesAConstantThatHasNoSpecId) {
  WriteShader("a.spv", "v * k");
  std::string text = Disassemble(ReadWords("a.spv"));
  const std::string decoration = "OpDecorate %k SpecId 0";
  Write("a.spv", Assemble(text.erase(text.find(decoration), decoration.size())));
  EXPECT_THAT(Shell("spirv-fold --verify --set k=5 a.spv -o b.spv"), FailsWith(0, ": verified"));
  EXPECT_EQ(Shell("spirv-fold --compare --set k=5 a.spv b.spv").status, 0);
  EXPECT_EQ(Shell("spirv-fold --compare --set k=5 a.spv a.spv").status, 0);
  EXPECT_EQ(Shell("spirv-fold --compare --set k=6 a.spv b.spv").status, 1);
  EXPECT_EQ(Shell("spirv-fold --compare a.spv b.spv").status, 1);
}

TEST_F(VerifyTest, SuppliesBakedValuesToBoth) {
  Write("a.spv", CompileGlsl(R"(#version 450
    layout(location = 0) out vec4 color;
    layout(constant_id = 0) const int count = 2;
    layout(push_constant) uniform P { float free; vec4 tint; } p;
    layout(binding = 0, row_major) uniform U { mat2 m[2]; } u;
    void main() { color = p.tint * p.free + vec4(u.m[1][0], u.m[0][1]) * count; })",
                             Stage::kFragment));
  const std::string values = " --set count=5 --set 'p.tint=[1,2,3,4]' --set 'u.m[1]=[[5,6],[7,8]]'";
  EXPECT_THAT(Shell("spirv-fold --verify a.spv -o b.spv" + values), FailsWith(0, ": verified"));
  EXPECT_THAT(Shell("spirv-fold --verify -O a.spv -o c.spv" + values), FailsWith(0, ": verified"));
  EXPECT_EQ(Shell("spirv-fold --verify a.spv in.spv --out-dir out" + values).status, 0);
  EXPECT_EQ(Shell("spirv-fold --compare a.spv b.spv" + values).status, 0);
  EXPECT_EQ(Shell("spirv-fold --compare a.spv b.spv" + values + " --set count=4").status, 1);
  EXPECT_EQ(Shell("spirv-fold --compare a.spv b.spv").status, 1);
  EXPECT_THAT(Shell("spirv-fold --compare a.spv b.spv --set cuont=1"), FailsWith(1, "cuont"));
}

TEST_F(VerifyTest, NotVerifiedHasItsOwnStatus) {
  Write("a.spv", CompileGlsl(R"(#version 450
    #extension GL_ARB_shader_clock : require
    layout(binding = 0) buffer B { uvec2 time; };
    void main() { time = clock2x32ARB(); })"));
  EXPECT_THAT(Shell("spirv-fold --verify a.spv -o out.spv"),
              FailsWith(3, "not verified: cannot model OpReadClockKHR"));
  EXPECT_EQ(Validate(ReadWords("out.spv")), "");
  EXPECT_EQ(Shell("spirv-fold --verify a.spv in.spv --out-dir out").status, 3);
  EXPECT_EQ(Shell("spirv-fold --compare a.spv a.spv").status, 3);
  EXPECT_THAT(Shell("spirv-fold --verify a.spv -o missing/out.spv"), FailsWith(1, "cannot write"));
}

TEST_F(VerifyTest, CompareObeysItsOptions) {
  WriteShader("a.spv", "v");
  WriteShader("b.spv", "abs(v) * 1.00001");
  const Finished different = Shell("spirv-fold --compare a.spv b.spv");
  EXPECT_EQ(different.status, 1);
  EXPECT_THAT(different.out, HasSubstr("different: "));
  EXPECT_NE(Shell("spirv-fold --compare a.spv b.spv --seed 2").out, different.out);

  const std::string positive = "spirv-fold --compare a.spv - --float-range=0:5 < b.spv ";
  // And an eighth as many for each of four other values of k.
  EXPECT_THAT(Shell(positive + "--invocations 64").out,
              HasSubstr("same results on 96 invocations"));
  EXPECT_EQ(Shell(positive + "--tolerance 0").status, 1);
  EXPECT_EQ(Shell(positive + "--tolerance 0 --absolute-tolerance 0.01").status, 0);
  EXPECT_EQ(Shell("spirv-fold --compare a.spv b.spv --float-range -2:-1").status, 1);
}

TEST_F(VerifyTest, RefusesBadUsage) {
  EXPECT_THAT(Shell("spirv-fold --compare in.spv"), FailsWith(2, "two modules"));
  EXPECT_THAT(Shell("spirv-fold --compare in.spv in.spv -o out.spv"),
              FailsWith(2, "writes nothing"));
  EXPECT_THAT(Shell("spirv-fold --compare in.spv none.spv"), FailsWith(1, "none.spv"));
  EXPECT_THAT(Shell("spirv-fold --seed 3 in.spv -o out.spv"), FailsWith(2, "needs --verify"));
  for (const std::string flag : {"--tolerance=-1", "--tolerance=nan", "--invocations=0", "--seed=x",
                                 "--float-range=2:1", "--int-range=1", "--int-range=0.5:2"}) {
    EXPECT_THAT(Shell("spirv-fold --compare in.spv in.spv " + flag),
                FailsWith(2, flag.substr(0, flag.find('=')) + " takes"));
  }
}

TEST_F(ProgramTest, ARuleOfAFileIsListedSwitchedOffAndNamedAsTheCause) {
  Write("s.spv", CompileGlsl(R"(#version 450
    layout(location = 0) in vec3 c;
    layout(location = 0) out vec3 o;
    void main() { o = pow(clamp(c, 0, 1), vec3(2.2)); })",
                             Stage::kFragment));
  const std::string command = "spirv-fold --rules '" SPVFOLD_EXAMPLES_DIR "/studio.rules' ";
  EXPECT_THAT(Shell(command + "--list-rules").out, testing::StartsWith("average-bits "));
  const std::string verify = command + "s.spv -o o.spv --verify";
  EXPECT_THAT(Shell(verify), FailsWith(1, "The cause is rule cheap-gamma"));
  EXPECT_EQ(Shell(verify + " --disable-rule=cheap-gamma").status, 0);
  EXPECT_EQ(Shell(verify + " --absolute-tolerance=0.01").status, 0);
}

}  // namespace
}  // namespace spvfold::test
