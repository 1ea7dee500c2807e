#include "ir/policy.h"

#include <gtest/gtest.h>

namespace spvfold::ir {
namespace {

void ExpectDecided(std::span<const NamedEnumerant> names, Limits (*limits)(uint32_t)) {
  for (const auto& [name, value] : names) {
    EXPECT_NE(limits(value), Limit::kUndecided) << "decide on " << name << " in ir/policy.cpp";
  }
  EXPECT_EQ(limits(0x4000'0000), Limit::kUndecided);
}

TEST(Policy, DecidesEveryDecoration) { ExpectDecided(kDecorationNames, DecorationLimits); }
TEST(Policy, DecidesEveryLinkageType) { ExpectDecided(kLinkageTypeNames, LinkageLimits); }
TEST(Policy, DecidesEveryMemoryOperand) { ExpectDecided(kMemoryAccessNames, MemoryAccessLimits); }
TEST(Policy, DecidesEveryFunctionControl) {
  ExpectDecided(kFunctionControlNames, FunctionControlLimits);
}
TEST(Policy, DecidesEveryParameterAttribute) {
  ExpectDecided(kFunctionParameterAttributeNames, ParameterLimits);
}

TEST(Policy, OnlyHintsLeaveAnAccessPlain) {
  EXPECT_EQ(kPlainAccessMask, MemoryAccess::kAligned | MemoryAccess::kNontemporal);
}

}  // namespace
}  // namespace spvfold::ir
