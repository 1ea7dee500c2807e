// What the machine computes: each case says one thing in two ways, which must agree bit for bit.
#include "verify/shaders.h"

namespace spvfold::verify {
namespace {

struct Case {
  const char* name;
  const char* globals;
  const char* body;   // Sets the uint t.
  const char* plain;  // Its value, more simply.
};

constexpr const char* kGroup = "layout(local_size_x = 8, local_size_y = 12) in; shared uint s[96];";

constexpr Case kCases[] = {
    {"DivergentLoop", kGroup,
     "t = 0; for (uint i = 0; i < ID; ++i) { if (i == 50) break; if (i % 2 == 0) continue; ++t; }",
     "min(ID, 50u) / 2"},
    {"FallThrough", "",
     "t = 0; switch (a[0] & 3) { case 2: t += 1; default: t += 2; case 0: t += 4; break; case 1: t "
     "= 9; }",
     "uvec4(4, 9, 7, 6)[a[0] & 3]"},
    {"EarlyReturn", "uint f(inout uint c) { for (;; ++c) if (c % 5 == 0) return c; }",
     "uint c = a[0] & 255; t = f(c); t += c;", "((a[0] & 255) + 4) / 5 * 10"},
    {"LocalArray", "",
     "uvec2 l[3] = uvec2[](uvec2(1, 2), uvec2(3, 4), uvec2(5, 6)); l[a[0] % 3].y = 0; t = "
     "l[1][a[1] & 1];",
     "(a[1] & 1) == 0 ? 3 : a[0] % 3 == 1 ? 0 : 4"},
    {"ReadAfterWrite", "", "a[5] = p.n; t = a[5] + a[6];", "a[6] + (a[5] = p.n)"},
    {"AliasedBytes", "layout(binding = 1) buffer Bytes { uint8_t bytes[]; };",
     "r[0] = 0x11223344; bytes[1] = uint8_t(p.n); t = r[0];", "0x11220044 | (p.n & 255) << 8"},
    {"RowMajor",
     "layout(binding = 2, row_major) buffer M { mat2x3 m; }; layout(binding = 2) buffer F { float "
     "f[]; };",
     "t = floatBitsToUint(m[1][p.n % 3]);", "floatBitsToUint(f[p.n % 3 * 2 + 1])"},
    {"SmallIntegers", "",
     "t = uint(int(int8_t(a[0]) >> 2)) + uint(uint16_t(a[1]) * uint16_t(999));",
     "uint(int(a[0]) << 24 >> 26) + (a[1] * 999 & 65535)"},
    {"WideIntegers", "",
     "uint64_t w[2]; w[p.n & 1] = uint64_t(a[0]) * a[1]; t = unpack32(w[p.n & 1]).y;",
     "(umulExtended(a[0], a[1], t, r[0]), t)"},
    {"Bitcasts", "", "t = pack32(unpack8(a[0]).wzyx);",
     "a[0] >> 24 | a[0] << 24 | a[0] >> 8 & 0xFF00 | a[0] << 8 & 0xFF0000"},
    {"MatrixProduct", "",
     "t = uint((mat2x3(1, 2, 3, 4, 5, a[0] & 7) * transpose(mat2(1, 2, 3, 4)))[1].z);",
     "6 + 4 * (a[0] & 7)"},
    {"Barrier", kGroup, "s[ID] = a[ID]; barrier(); t = s[95 - ID];", "a[95 - ID]"},
    {"Atomics", kGroup, "s[0] = 0; barrier(); atomicAdd(s[0], ID); barrier(); t = s[0];", "4560"},
    {"BuiltIns", kGroup, "t = gl_GlobalInvocationID.y;", "gl_WorkGroupID.y * 12 + ID / 8"},
    {"Scan", kGroup, "t = subgroupExclusiveAdd(2u) + subgroupClusteredMax(ID, 4);",
     "ID % 32 * 2 + (ID | 3)"},
    {"Shuffles", kGroup, "t = subgroupShuffleXor(a[ID], 5) - subgroupQuadSwapVertical(ID);",
     "a[ID ^ 5] - (ID ^ 2)"},
    {"Reconvergence", kGroup,
     "t = 0; if (ID % 4 == 1) t = subgroupAdd(1u) + uint(subgroupElect()); t += subgroupAdd(100u);",
     "3200 + (ID % 4 == 1 ? 8 : 0) + uint(ID % 32 == 1)"},
    {"Votes", kGroup,
     "t = subgroupBallot(ID < 35).x + uint(subgroupAll(ID < 35)) + uint(subgroupAllEqual(ID / "
     "48));",
     "uvec3(1, 7, 1)[ID / 32]"},
    {"StorageImage", "layout(binding = 2, r32ui) uniform uimage2D image;",
     "imageStore(image, ivec2(1, 2), uvec4(p.n)); t = imageLoad(image, ivec2(1, 2)).x;",
     "(imageStore(image, ivec2(1, 2), uvec4(p.n)), p.n)"},
    {"SpecConstantOp", "layout(constant_id = 0) const uint k = 3; uint l[k > 1 ? k * 2 : 5];",
     "t = l.length();", "k == 1 ? 5 : k + k"},
};

class MachineTest : public testing::TestWithParam<Case> {};

TEST_P(MachineTest, Computes) {
  const Case& test = GetParam();
  const auto module = [&](const std::string& body) {
    return Compute("uint t; " + body + " r[ID] = t;", test.globals);
  };
  const test::Words words = module(test.body);
  const std::string plain = "t = " + std::string(test.plain) + ";";
  for (const char* path : {"auto", "reference"}) {
    Options options = Options::Exact();
    options.invocations = 128;
    options.cpu_path = path;
    const Report report = Compare(module(plain), words, options);
    EXPECT_THAT(report, IsSame()) << path;
    EXPECT_EQ(report.undefined_trials, 0);
    EXPECT_THAT(report.outputs, testing::Each(testing::Field(&OutputReport::undefined, 0)));
    EXPECT_THAT(Compare(words, test::SpirvOpt(words), options), IsSame()) << path;
    EXPECT_THAT(Compare(words, module(plain + "++t;"), options), IsDifferent()) << path;
  }
}
INSTANTIATE_TEST_SUITE_P(All, MachineTest, testing::ValuesIn(kCases),
                         [](const auto& test) { return test.param.name; });

TEST(Machine, RacesAreUndefined) {
  for (const char* body :
       {"s[ID] = a[ID]; r[ID] = s[95 - ID] + s[(ID + 1) % 96] + s[0] + s[95];", "r[0] = ID;"}) {
    const test::Words words = Compute(body, kGroup);
    EXPECT_THAT(Compare(words, words), IsNotVerified("defined result")) << body;
  }
  EXPECT_THAT(Compare(Compute("r[0] = p.n;", kGroup), Compute("if (ID == 7) r[0] = p.n;", kGroup)),
              IsSame());
}

TEST(Machine, ZerosOfEitherSignDoNotRace) {
  const char* const globals =
      "layout(local_size_x = 4) in; layout(binding = 2) buffer F { float f; }; shared float s;";
  EXPECT_THAT(Compare(Compute("f = 0;", globals),
                      Compute("s = (ID - 1.5) * 0; barrier(); f = s * (ID - 1.5);", globals)),
              IsSame());
}

TEST(Machine, DerivativesAreDifferencesInTheQuad) {
  EXPECT_THAT(Compare(Fragment("color = vec4(1, 0, 0, 3);"),
                      Fragment("vec2 c = gl_FragCoord.xy; color = vec4(dFdx(c), dFdyCoarse(c.x), "
                               "fwidth(c.x - 2 * c.y));"),
                      Options::Exact()),
              IsSame());
}

TEST(Machine, MultipliesCooperativeMatrices) {
  const std::string globals = R"(
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_KHR_cooperative_matrix : require
    #define MATRIX(rows, columns, use) coopmat<uint, gl_ScopeSubgroup, rows, columns, gl_MatrixUse##use>
    layout(local_size_x = 32) in;)";
  try {
    Compute("", globals);
  } catch (const std::runtime_error&) {
    GTEST_SKIP() << "this glslang has no GL_KHR_cooperative_matrix";
  }
  const test::Words plain = Compute(R"(
    for (uint i = 0; i < 2; ++i) for (uint j = 0; j < 4; ++j) {
      uint sum = p.n;
      for (uint k = 0; k < 3; ++k) sum += a[i * 5 + k] * a[20 + j * 7 + k];
      r[i * 4 + j] = sum * 3 + sum;
    })",
                                    "layout(local_size_x = 32) in;");
  const test::Words cooperative = Compute(R"(
    MATRIX(2, 3, A) x;
    MATRIX(3, 4, B) y;
    coopMatLoad(x, a, 0, 5, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(y, a, 20, 7, gl_CooperativeMatrixLayoutColumnMajor);
    MATRIX(2, 4, Accumulator) z = coopMatMulAdd(x, y, MATRIX(2, 4, Accumulator)(p.n));
    coopMatStore(z * 3u + z, r, 0, 4, gl_CooperativeMatrixLayoutRowMajor);)",
                                          globals);
  EXPECT_THAT(Compare(plain, cooperative, {.invocations = 64}), IsSame());
}

TEST(Machine, PhisActAllAtOnce) {
  const test::Words swaps =
      test::SpirvOpt(Compute("uint x = a[0], y = a[1]; for (uint i = p.n & 3; i > 0; --i) { uint t "
                             "= x; x = y; y = t; } r[0] = x;"));
  ASSERT_THAT(test::Disassemble(swaps), testing::HasSubstr("OpPhi"));
  EXPECT_THAT(Compare(Compute("r[0] = a[p.n & 1];"), swaps), IsSame());
}

}  // namespace
}  // namespace spvfold::verify
