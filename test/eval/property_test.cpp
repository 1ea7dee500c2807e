// Properties of every operation, on seeded random calls. --gtest_random_seed=N picks other calls.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <set>

#include "eval/oracle.h"

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

#include "support/float_state.h"

namespace spvfold::eval {
namespace {

std::mt19937_64 SeededRandom() { return std::mt19937_64(GTEST_FLAG_GET(random_seed)); }

// Vector operands for an operation that takes them, though its oracle is for one lane.
Call RandomWideCall(const Oracle& oracle, std::mt19937_64& random) {
  const bool lanewise = FindOperation(oracle.ops[0])->lanewise;
  return RandomCall(oracle.signature, random, lanewise ? 1 + random() % (2 << random() % 4) : 1);
}

template <typename Check>
void ForRandomCalls(int count, Check check) {
  std::mt19937_64 random = SeededRandom();
  for (const Oracle& oracle : AllOracles()) {
    for (const Op op : oracle.ops) {
      for (int i = 0; i < count && !testing::Test::HasFailure(); ++i) {
        check(op, RandomWideCall(oracle, random));
      }
    }
  }
}

bool AgreesWithOracle(const Oracle& oracle, const Call& call, int& folded) {
  const Expected expected = Expect(oracle, call);
  for (const Op op : oracle.ops) {
    const Answer answer = call.Evaluate(op);
    folded += answer.outcome == Outcome::kDone ? 1 : 0;
    const std::string mismatch = Mismatch(call, expected, answer);
    if (mismatch.empty()) continue;
    ADD_FAILURE() << call.Describe(op) << ": " << mismatch;
    return false;
  }
  return true;
}

TEST(OperationsTest, EachHasAnOracle) {
  std::set<Op> covered;
  for (const Oracle& oracle : AllOracles()) covered.insert(oracle.ops.begin(), oracle.ops.end());
  for (const Operation* operation : Operations()) {
    EXPECT_TRUE(covered.contains(operation->op)) << operation->name;
  }
  EXPECT_EQ(covered.size(), Operations().size());
}

TEST(OperationsTest, EachIsFoundAndNamedAfterItsOpcode) {
  const auto letters = [](std::string_view name) {
    std::string text;
    for (const char c : name) {
      if (std::isalnum(c) != 0) text += static_cast<char>(std::tolower(c));
    }
    return text;
  };
  for (const Operation* operation : Operations()) {
    const Op op = operation->op;
    EXPECT_EQ(FindOperation(op), operation) << operation->name;
    EXPECT_THAT(std::string(operation->name), testing::MatchesRegex("[a-z0-9]+(-[a-z0-9]+)*"));
    const std::string opcode = letters(op == Op::OpFmaKHR ? "OpFma" : grammar::Info(op).name);
    EXPECT_EQ(letters(operation->name), grammar::IsOpenCl(op)     ? "cl" + opcode
                                        : grammar::IsExtended(op) ? "glsl" + opcode
                                                                  : opcode.substr(2));
  }
  EXPECT_EQ(FindOperation(Op::OpLoad), nullptr);
  EXPECT_EQ(FindOperation(grammar::CoreOp(0xffff)), nullptr);
}

TEST(OracleTest, AgreesAtEveryWidthAndInEveryMode) {
  std::mt19937_64 random = SeededRandom();
  for (const Oracle& oracle : AllOracles()) {
    int folded = 0;
    for (int i = 0; i < 2000; ++i) {
      if (!AgreesWithOracle(oracle, RandomCall(oracle.signature, random), folded)) break;
    }
    EXPECT_GE(folded, 50) << FindOperation(oracle.ops[0])->name << " is hardly tested";
  }
}

TEST(OracleTest, AgreesOnEveryHalfForFunctionsOfOneOperand) {
  std::mt19937_64 random = SeededRandom();
  for (const Oracle& oracle : AllOracles()) {
    const std::string_view text = oracle.signature.text;
    if (!text.starts_with("f >") && !text.starts_with("x >")) continue;
    Call call = RandomCall(oracle.signature, random);
    while (call.operands[0].shape != Shape{Kind::kFloat, 16}) {
      call = RandomCall(oracle.signature, random);
    }
    call.context = {};
    int folded = 0;
    for (uint64_t bits = 0; bits < 0x10000; ++bits) {
      call.operands[0].lanes[0] = bits;
      if (!AgreesWithOracle(oracle, call, folded)) break;
    }
  }
}

// Where results overflow or turn denormal, and where SLEEF's bounds end.
TEST(OracleTest, AgreesOnDoublesAtTheEndsOfEachRange) {
  constexpr Shape kShape{Kind::kFloat, 64};
  for (const Oracle& oracle : AllOracles()) {
    if (oracle.signature.text != "f > f") continue;
    int folded = 0;
    for (const double end :
         {26.7, 171.6, 178.0, 308.2547155, 323.3, 709.7827128, 745.1, 1024.0, 1074.0}) {
      for (int step = -20; step <= 20; ++step) {
        for (const double x : {end + step * 0.047, step * 0.047 - end}) {
          AgreesWithOracle(oracle, {{}, {{kShape, {FromDouble(x, 64)}}}, {kShape}}, folded);
        }
      }
    }
  }
}

Call OneLane(Call call, int lane) {
  for (Value& operand : call.operands) {
    operand = {operand.shape.scalar(), {operand.lanes[operand.shape.lanes() == 1 ? 0 : lane]}};
  }
  for (Shape& shape : call.results) shape = shape.scalar();
  return call;
}

Answer LaneByLane(Op op, const Call& call) {
  const int count = call.results[0].lanes();
  Answer whole{Outcome::kDone, std::vector<uint64_t>(count * call.results.size())};
  for (int lane = 0; lane < count; ++lane) {
    Answer part = OneLane(call, lane).Evaluate(op);
    if (part.outcome != Outcome::kDone) return part;
    for (size_t i = 0; i < part.lanes.size(); ++i) whole.lanes[i * count + lane] = part.lanes[i];
  }
  return whole;
}

TEST(LanewiseTest, AVectorGivesWhatItsLanesGive) {
  ForRandomCalls(100, [](Op op, const Call& call) {
    if (!FindOperation(op)->lanewise) return;
    EXPECT_TRUE(call.Evaluate(op) == LaneByLane(op, call)) << call.Describe(op);
  });
}

void FlushDenormalsOnThisThread() {
#if defined(__SSE__)
  _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
  uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

// Tells the rounding direction and whether denormals are flushed.
std::array<float, 2> ProbeFloatState() {
  volatile float one = 1;
  volatile float denormal = 0x1p-140F;
  return {one + 0x1p-30F, denormal * 0x1p100F};
}

TEST(FloatStateTest, TheCallersChangesNothingAndComesBack) {
  ForRandomCalls(100, [](Op op, const Call& call) {
    const Answer expected = call.Evaluate(op);
    std::fesetround(FE_UPWARD);
    FlushDenormalsOnThisThread();
    const std::array<float, 2> before = ProbeFloatState();
    const Answer answer = [&] {
      const DefaultFloatState state;
      return call.Evaluate(op);
    }();
    const std::array<float, 2> after = ProbeFloatState();
    std::fesetenv(FE_DFL_ENV);
    EXPECT_TRUE(answer == expected) << call.Describe(op);
    EXPECT_EQ(after, before);
    EXPECT_NE(before, ProbeFloatState());
  });
}

Shape& ShapeAt(Call& call, size_t index) {
  const size_t operands = call.operands.size();
  return index < operands ? call.operands[index].shape : call.results[index - operands];
}

void ExpectRefused(Op op, const Call& call) {
  EXPECT_EQ(call.Evaluate(op).outcome, Outcome::kUnsupported) << call.Describe(op);
}

TEST(BadShapeTest, WrongCountsAreRefused) {
  ForRandomCalls(2, [](Op op, const Call& valid) {
    std::vector<Call> calls(5, valid);
    calls[0].operands.pop_back();
    calls[1].operands.push_back(valid.operands.back());
    calls[2].operands.clear();
    calls[3].results.pop_back();
    calls[4].results.push_back(valid.results.back());
    for (const Call& call : calls) ExpectRefused(op, call);
  });
}

TEST(BadShapeTest, ImpossibleShapesAreRefusedInOnePlaceOrInAll) {
  constexpr std::pair<uint8_t Shape::*, uint8_t> kFaults[] = {
      {&Shape::width, 0}, {&Shape::width, 24}, {&Shape::width, 128}, {&Shape::rows, 0},
      {&Shape::rows, 17}, {&Shape::rows, 255}, {&Shape::columns, 0}, {&Shape::columns, 5}};
  ForRandomCalls(4, [&](Op op, const Call& valid) {
    for (const auto& [field, value] : kFaults) {
      Call everywhere = valid;
      for (size_t i = 0; i < valid.operands.size() + valid.results.size(); ++i) {
        Call once = valid;
        ShapeAt(once, i).*field = ShapeAt(everywhere, i).*field = value;
        ExpectRefused(op, once);
      }
      ExpectRefused(op, everywhere);
    }
  });
}

// Types or extents that a signature spells with one letter must be the same.
TEST(BadShapeTest, DisagreeingShapesAreRefused) {
  std::mt19937_64 random = SeededRandom();
  for (const Oracle& oracle : AllOracles()) {
    std::vector<std::string> words = Words(oracle.signature);
    std::erase(words, ">");
    for (size_t i = 0; i < words.size(); ++i) {
      const auto shared = [&](size_t position, size_t length) {
        return std::ranges::count(words, words[i].substr(position, length), [&](const auto& word) {
                 return word.substr(position, length);
               }) > 1;
      };
      Call other_width = RandomCall(oracle.signature, random);
      Call other_rows = other_width;
      ShapeAt(other_width, i).width = ShapeAt(other_width, i).width == 32 ? 64 : 32;
      ShapeAt(other_rows, i).rows += 1;
      for (const Op op : oracle.ops) {
        if (shared(0, 1) && words[i][0] != 'w') ExpectRefused(op, other_width);
        if (shared(1, 1)) ExpectRefused(op, other_rows);
      }
    }
  }
}

// Each operation gets the calls meant for all the others.
TEST(BadShapeTest, ForeignCallsAreRefusedOrGiveCleanLanes) {
  std::mt19937_64 random = SeededRandom();
  for (const Oracle& oracle : AllOracles()) {
    for (int trial = 0; trial < 4; ++trial) {
      const Call call = RandomWideCall(oracle, random);
      for (const Operation* operation : Operations()) {
        const Answer answer = call.Evaluate(operation->op);
        for (size_t i = 0; i < answer.lanes.size(); ++i) {
          const int width = call.results[i / call.results[0].lanes()].width;
          ASSERT_LE(answer.lanes[i], LowBits(width)) << call.Describe(operation->op);
        }
      }
    }
  }
}

}  // namespace
}  // namespace spvfold::eval
