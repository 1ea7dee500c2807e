// Rules that rewrite an instruction with run-time operands.

#include <algorithm>
#include <string_view>

#include "rules/fold_fixture.h"
#include "rules/rule.h"

namespace spvfold::test {
namespace {

// clang-format off
constexpr FoldCase kRewriteCases[] = {
    {"extract-known-part", "OpCompositeExtract %float ((1 2) (3 4)) #1 #0", "3"},
    {"extract-known-part", "OpCompositeExtract %vec2 null:struct #1", "(0 0)"},
    {"extract-known-part", "OpCompositeExtract %float [OpCompositeConstruct %vec3 %x %v2] #2", "OpCompositeExtract %float %v2 #1"},
    {"extract-known-part", "OpCompositeExtract %float [OpCompositeInsert %array %x %arr #0] #1", "OpCompositeExtract %float %arr #1"},
    {"extract-known-part", "OpCompositeExtract %float [OpFAdd %vec2 [OpCompositeConstruct %vec2 %x 1] (2 3)] #1", "4"},
    {"extract-known-part", "OpCompositeExtract %vec2 [OpCompositeInsert %struct %x %st #1 #0] #1", kUnchanged},
    {"extract-of-extract", "OpCompositeExtract %float [OpCompositeExtract %vec2 %st #1] #0", "OpCompositeExtract %float %st #1 #0"},
    {"arrange-lanes", "OpVectorShuffle %vec3 (1 2) (3 4) #3 #0xFFFFFFFF #0", "(4 0 1)"},
    {"arrange-lanes", "OpVectorShuffle %vec3 %v4 %v3 #4 #5 #6", "%v3"},
    {"arrange-lanes", "OpVectorShuffle %vec2 [OpVectorShuffle %vec3 %v3 %v3 #2 #1 #0] %v2 #0 #4", "OpVectorShuffle %vec2 %v3 %v2 #2 #4"},
    {"arrange-lanes", "OpCompositeInsert %vec2 %y [OpCompositeInsert %vec2 %x undef:vec2 #0] #1", "OpCompositeConstruct %vec2 %x %y"},
    {"arrange-lanes", "OpCompositeConstruct %vec3 [OpCompositeExtract %float %v3 #0] %x [OpCompositeExtract %float %v3 #2]", "OpCompositeInsert %vec3 %x %v3 #1"},
    {"arrange-lanes", "OpCompositeConstruct %vec3 %x %v2", kUnchanged},
    {"construct-constant", "OpCompositeConstruct %mat2x2 (1 2) undef:vec2", "((1 2) (0 0))"},
    {"construct-whole", "OpCompositeConstruct %struct [OpCompositeExtract %float %st #0] [OpCompositeExtract %vec2 %st #1]", "%st"},
    {"construct-whole", "OpCompositeConstruct %twin [OpCompositeExtract %float %st #0] [OpCompositeExtract %vec2 %st #1]", kUnchanged},
    {"construct-whole", "OpCompositeConstruct %mat2x2 [OpCompositeExtract %vec2 %m2 #1] [OpCompositeExtract %vec2 %m2 #0]", kUnchanged},
    {"insert-into-known-parts", "OpCompositeInsert %mat2x2 7 null:mat2x2 #1 #0", "((0 0) (7 0))"},
    {"insert-at-same-place", "OpCompositeInsert %array [OpCompositeExtract %float %arr #1] %arr #1", "%arr"},
    {"insert-at-same-place", "OpCompositeInsert %array %y [OpCompositeInsert %array %x %arr #1] #1", "OpCompositeInsert %array %y %arr #1"},
    {"insert-at-same-place", "OpCompositeInsert %array [OpCompositeExtract %float %arr #1] %arr #2", kUnchanged},
    {"known-dynamic-index", "OpVectorExtractDynamic %float %v3 2u", "OpCompositeExtract %float %v3 #2"},
    {"known-dynamic-index", "OpVectorInsertDynamic %vec2 (1 2) 5 1i", "(1 5)"},
    {"known-dynamic-index", "OpVectorExtractDynamic %float %v3 3u", kUnchanged},
    {"known-dynamic-index", "OpVectorExtractDynamic %float %v3 -1i", kUnchanged},
    {"remove-copy", "OpCopyObject %float %x", "%x"},
    {"copy-known-parts", "OpCopyLogical %twin [OpCompositeConstruct %struct %x %v2]", "OpCompositeConstruct %twin %x %v2"},
    {"copy-known-parts", "OpCopyLogical %twin null:struct", "null:twin"},
    {"copy-known-parts", "OpCopyLogical %twin %st", kUnchanged},
    {"merge-bitcasts", "OpBitcast %float [OpBitcast %uint %x]", "%x"},

    {"integer-zero-operand", "OpIAdd %uint 0u %a", "%a"},
    {"integer-zero-operand", "OpIAdd %uint %s 0u", "OpBitcast %uint %s"},
    {"integer-zero-operand", "OpUDiv %uint 0u %a", kUnchanged},
    {"integer-one-operand", "OpSDiv %int %s 1i", "%s"},
    {"integer-one-operand", "OpUDiv %uint 1u %a", kUnchanged},
    {"integer-zero-result", "OpIMul %uint %a 0u", "0u"},
    {"integer-zero-result", "OpBitwiseXor %uint %a %a", "0u"},
    {"integer-zero-result", "OpUMod %uint %a %a", kUnchanged},
    {"integer-same-operands", "UMin %uint %a %a", "%a"},
    {"integer-twice", "OpNot %uint [OpNot %uint %a]", "%a"},
    {"integer-twice", "OpNot %uint [OpSNegate %uint %a]", kUnchanged},
    {"integer-merge-offsets", "OpISub %int [OpIAdd %int %s 3i] 5i", "OpIAdd %int %s -2i"},
    {"integer-merge-offsets", "OpISub %uint [OpIAdd %uint %a 5u] [OpIAdd %uint %a 3u]", "2u"},
    {"integer-merge-offsets", "OpISub %uint [OpIAdd %uint %a 5u] [OpIAdd %uint %b 3u]", kUnchanged},
    {"integer-cancel-term", "OpISub %uint [OpIAdd %uint %a %b] %a", "%b"},
    {"integer-cancel-term", "OpISub %uint [OpISub %uint %a %b] %b", kUnchanged},
    {"integer-absorb-negation", "OpIAdd %uint %a [OpSNegate %uint %b]", "OpISub %uint %a %b"},
    {"integer-absorb-negation", "OpSDiv %int [OpSNegate %int %s] 4i", kUnchanged},
    {"integer-negation", "OpISub %int 0i %s", "OpSNegate %int %s"},
    {"integer-negation", "OpISub %uint 0u %a", kUnchanged},
    {"integer-reversed-offsets", "OpIAdd %uint [OpISub %uint 3u %a] 4u", "OpISub %uint 7u %a"},
    {"bitwise-absorb", "OpBitwiseXor %uint [OpBitwiseXor %uint %a %b] %b", "%a"},
    {"bitwise-absorb", "OpBitwiseXor %uint [OpBitwiseOr %uint %a %b] %b", kUnchanged},
    {"integer-merge-extremes", "UMin %uint [UMin %uint %a 9u] 4u", "UMin %uint %a 4u"},
    {"integer-compare-terms", "OpIEqual %bool [OpISub %uint %a %b] 0u", "OpIEqual %bool %a %b"},
    {"integer-compare-terms", "OpULessThan %bool [OpIAdd %uint %a 2u] 5u", kUnchanged},
    {"needless-integer-limit", "UMin %uint [OpUMod %uint %a 5u] 4u", "OpUMod %uint %a 5u"},
    {"needless-integer-limit", "UMin %uint [OpUMod %uint %a 5u] 3u", kUnchanged},
    {"integer-merge-constants", "OpIMul %uint [OpIMul %uint %a 3u] 5u", "OpIMul %uint %a 15u"},
    {"integer-merge-shifts", "OpShiftLeftLogical %uint [OpShiftLeftLogical %uint %a 3u] 4u", "OpShiftLeftLogical %uint %a 7u"},
    {"integer-merge-shifts", "OpShiftRightArithmetic %int [OpShiftRightArithmetic %int %s 20u] 12u", kUnchanged, kOnly32},
    {"integer-merge-divisions", "OpUDiv %uint [OpUDiv %uint %a 3u] 5u", "OpUDiv %uint %a 15u"},
    {"integer-merge-divisions", "OpUMod %uint [OpUMod %uint %a 12u] 3u", "OpUMod %uint %a 3u"},
    {"integer-merge-divisions", "OpUMod %uint [OpUMod %uint %a 12u] 5u", kUnchanged},
    {"known-bits", "OpBitwiseAnd %uint [OpIMul %uint %a 12u] 3u", "0u"},
    {"known-bits", "OpUDiv %uint [OpUMod %uint %a 6u] 6u", "0u"},
    {"known-bits", "OpUDiv %uint [OpUMod %uint %a 7u] 6u", kUnchanged},
    {"needless-mask", "OpBitwiseAnd %uint [OpUMod %uint %a 7u] 7u", "OpUMod %uint %a 7u"},
    {"needless-mask", "OpBitwiseAnd %uint [OpUMod %uint %a 9u] 7u", kUnchanged},
    {"integer-regroup", "OpISub %uint [OpIMul %uint %b %c] [OpIMul %uint [OpIMul %uint %a %b] %c]", "OpISub %uint [OpIMul %uint %b %c] [OpIMul %uint %a [OpIMul %uint %b %c]]"},
    {"integer-regroup", "OpIMul %uint [OpIMul %uint %a %b] %c", kUnchanged},
    {"integer-remainder", "OpISub %uint %a [OpIMul %uint [OpUDiv %uint %a %b] %b]", "OpUMod %uint %a %b"},
    {"integer-remainder", "OpISub %uint %a [OpIMul %uint [OpUDiv %uint %a %b] %c]", kUnchanged},
    {"bit-field", "OpBitwiseAnd %uint [OpShiftRightLogical %uint [OpBitCount %uint %a] 1u] 3u", "OpBitFieldUExtract %uint [OpBitCount %uint %a] 1u 2u", kOnly32},
    {"bit-field", "OpBitwiseAnd %uint [OpShiftRightLogical %uint [OpBitReverse %uint %a] 8u] 14u", kUnchanged, kOnly32},
    {"bit-field", "OpBitwiseAnd %uint [OpShiftRightLogical %uint %a 8u] 15u", kUnchanged},
    {"integer-merge-conversions", "OpUConvert %uint [OpSConvert %u64 %a]", "%a", kOnly32},
    {"integer-compare-same", "OpSLessThanEqual %bool %s %s", "true"},
    {"integer-compare-same", "OpFOrdEqual %bool %x %x", kUnchanged},
    {"compare-known-bits", "OpULessThan %bool [OpUMod %uint %a 5u] 5u", "true"},
    {"compare-known-bits", "OpIEqual %bool [OpBitwiseOr %uint %a 1u] 2u", "false"},
    {"compare-known-bits", "OpULessThan %bool [OpUMod %uint %a 5u] 4u", kUnchanged},

    {"float-times-one", "OpFMul %float 1 %x", "%x", kExactMode},
    {"float-times-one", "OpFMul %float %x 1", kUnchanged, kFlush},
    {"float-times-minus-one", "OpVectorTimesScalar %vec2 %v2 -1", "OpFNegate %vec2 %v2", kExactMode},
    {"float-plus-neutral-zero", "OpFAdd %float %x -0.0", "%x", kPreserve | kExactMode},
    {"float-plus-zero", "OpFAdd %float %x 0", "%x", kNoContraction},
    {"float-plus-zero", "OpFAdd %float %x 0", kUnchanged, kPreserve},
    {"float-plus-zero", "OpFAdd %float %x 0", kUnchanged, kExactMode},
    {"float-times-zero", "OpDot %float %v2 (0 -0.0)", "0", kNoContraction},
    {"float-times-zero", "OpFMul %float %x 0", kUnchanged, kPreserve},
    {"matrix-selects-lanes", "Floor %vec2 [OpMatrixTimesVector %vec2 ((1 0) (0 1)) %v2]", "Floor %vec2 %v2"},
    {"matrix-selects-lanes", "Floor %vec2 [OpMatrixTimesVector %vec2 ((1 1) (0 1)) %v2]", kUnchanged},
    {"matrix-selects-lanes", "OpMatrixTimesVector %vec2 ((1 0) (0 1)) %v2", kUnchanged, kPreserve},
    {"float-minus-itself", "OpFSub %vec2 %v2 %v2", "(0 0)", kNoContraction},
    {"float-minus-itself", "OpFSub %float %x %x", kUnchanged, kPreserve},
    {"float-minus-itself", "OpFSub %float %x %x", kUnchanged, kFlush},
    {"float-negate-twice", "OpFNegate %float [OpFNegate %float %x]", "%x", kExactMode},
    {"float-negate-twice", "OpFNegate %float [OpFNegate %float %x]", kUnchanged, kFlush},
    {"float-absorb-negation", "OpFAdd %float [OpFNegate %float %x] %y", "OpFSub %float %y %x", kExactMode},
    {"float-absorb-negation", "OpFMul %float [OpFNegate %float %x] 3", "OpFMul %float %x -3", kExactMode},
    {"float-divide-by-power-of-two", "OpFDiv %float %x -4", "OpFMul %float %x -0.25", kExactMode},
    {"float-divide-by-power-of-two", "OpFDiv %float %x 3", kUnchanged, kExactMode},
    {"float-divide-by-power-of-two", "OpFDiv %float %x 0x1p+127", kUnchanged, kExactMode | kOnly32},
    {"float-times-splat", "OpFMul %vec2 [OpCompositeConstruct %vec2 %x %x] %v2", "OpVectorTimesScalar %vec2 %v2 %x", kExactMode},
    {"float-times-splat", "OpFMul %vec2 [OpCompositeConstruct %vec2 %x %y] %v2", kUnchanged},
    {"mix-known", "FMix %float %x %y 1", "%y"},
    {"mix-known", "FMix %float %x %y 1", kUnchanged, kPreserve},
    {"mix-as-select", "FMix %float %x %y [Step %float 0.5 %z]", "OpSelect %float [OpFOrdLessThan %bool %z 0.5] %x %y"},
    {"mix-as-select", "FMix %float %x %y [OpFSub %float 1 [OpSelect %float %p 1 0]]", "OpSelect %float %p %x %y"},
    {"mix-as-select", "FMix %float %x %y [OpSelect %float %p 2 -1]", kUnchanged},
    {"mix-as-select", "FMix %vec2 %v2 (3 4) [OpSelect %vec2 %p (0 -0.0) (-1 -1)]", kUnchanged},
    {"mix-as-select", "FMix %float %x %y [Step %float 0.5 %z]", kUnchanged, kPreserve},
    {"mix-with-zero", "FMix %vec2 (0 0) %v2 [OpCompositeConstruct %vec2 %z %z]", "OpVectorTimesScalar %vec2 %v2 %z"},
    {"mix-with-zero", "FMix %float %x 0 %z", "OpFMul %float %x [OpFSub %float 1 %z]"},
    {"mix-with-zero", "FMix %float %x 0 %z", kUnchanged, kExactMode},
    {"fma-known", "Fma %float %x 1 %y", "OpFAdd %float %x %y"},
    {"fma-known", "OpFAdd %float [Fma %float %x 0 %y] %z", kUnchanged, kNoContraction},
    {"pow-one", "Pow %float %x 1", "%x", kOnly32},
    {"pow-known", "Pow %float %x 2", "OpFMul %float %x %x", kOnly32},
    {"pow-known", "Pow %float %x 2", kUnchanged, kOnly32 | kExactMode},
    {"inverse-root", "OpFDiv %float 1 [Sqrt %float %x]", "InverseSqrt %float %x"},
    {"float-ignore-sign", "Cos %float [OpFNegate %float %x]", "Cos %float %x", kOnly32},
    {"float-ignore-sign", "Sin %float [OpFNegate %float %x]", kUnchanged, kOnly32},
    {"already-whole", "Ceil %float [Floor %float %x]", "Floor %float %x"},
    {"float-merge-limits", "FMin %float [FMax %float %x 2] 3", "FClamp %float %x 2 3"},
    {"float-merge-limits", "FMin %float [FMax %float %x 2] 3", kUnchanged, kPreserve},
    {"compare-squared-length", "OpFOrdLessThan %bool [Length %float %v3] 3", "OpFOrdLessThan %bool [OpDot %float %v3 %v3] 9", kOnly32},
    {"compare-squared-length", "OpFOrdLessThan %bool [Length %float %v3] 3", kUnchanged, kExactMode},
    {"compare-float-range", "OpFOrdGreaterThan %bool [FClamp %float %x 0 1] 2", "false"},
    {"compare-float-range", "OpFOrdGreaterThan %bool [FClamp %float %x 0 1] 0.5", kUnchanged},
    {"needless-float-limit", "FMax %float [FAbs %float %x] -1", "FAbs %float %x"},
    {"needless-float-limit", "FMax %float [FAbs %float %x] 1", kUnchanged},
    {"float-same-operands", "FMax %float %x %x", "%x"},
    {"float-idempotent", "FClamp %float [FClamp %float %x %y %z] %y %z", "FClamp %float %x %y %z"},
    {"float-idempotent", "FClamp %float [FClamp %float %x 0 2] 0 1", kUnchanged},
    {"narrow-widened", "OpFConvert %float [OpFConvert %f64 %x]", "%x", kOnly32},
    {"narrow-widened", "OpFConvert %float [OpFConvert %f64 %x]", kUnchanged, kOnly32 | kFlush},

    {"logic-known-operand", "OpLogicalAnd %bool true %p", "%p"},
    {"logic-known-operand", "OpLogicalEqual %bool %p false", "OpLogicalNot %bool %p"},
    {"logic-same-operands", "OpLogicalNotEqual %bool %p %p", "false"},
    {"logic-not", "OpLogicalNot %bool [OpFOrdEqual %bool %x %y]", "OpFUnordNotEqual %bool %x %y"},
    {"logic-not", "OpLogicalNot %bool [OpIsNan %bool %x]", kUnchanged},
    {"any-or-all-known", "OpAll %bool [OpCompositeConstruct %bvec2 %p false]", "false"},
    {"any-or-all-known", "OpAll %bool [OpCompositeConstruct %bvec2 %p true]", kUnchanged},
    {"select-known", "OpSelect %struct false null:struct %st", "%st"},
    {"select-known", "OpSelect %float %p %x %x", "%x"},
    {"logic-absorb", "OpLogicalOr %bool [OpLogicalAnd %bool %p %q] %p", "%p"},
    {"select-compared", "OpSelect %uint [OpIEqual %bool %a %b] %a %b", "%b"},
    {"select-compared", "OpSelect %float [OpFOrdEqual %bool %x %y] %x %y", kUnchanged},
    {"select-lanes", "OpSelect %vec3 (true false true) %v3 %w3", "OpVectorShuffle %vec3 %v3 %w3 #0 #4 #2"},
    {"select-booleans", "OpSelect %bool %p true false", "%p"},
    {"select-booleans", "OpSelect %bool %p %q false", kUnchanged},
    {"select-condition", "OpSelect %float [OpLogicalNot %bool %p] %x %y", "OpSelect %float %p %y %x"},
    {"select-condition", "OpSelect %float %p [OpSelect %float %p %x %z] %y", "OpSelect %float %p %x %y"},
    {"select-condition", "OpSelect %float %p [OpSelect %float %q %x %z] %y", kUnchanged},
    {"compare-selected", "OpINotEqual %bool [OpSelect %uint %p 1u 0u] 0u", "%p"},
    {"compare-selected", "OpINotEqual %bool [OpSelect %uint %p %a 0u] 0u", kUnchanged},
    {"mix-from-other-end", "FMix %float %x %y [OpFSub %float 1 %z]", "FMix %float %y %x %z"},
    {"mix-from-other-end", "FMix %float %x %y [OpFSub %float 2 %z]", kUnchanged},
    {"combine-masks", "OpFMul %float [Step %float %x %y] [OpSelect %float %p 0 1]", "OpSelect %float [OpLogicalOr %bool [OpFOrdLessThan %bool %y %x] %p] 0 1"},
    {"combine-masks", "OpFSub %float 1 [Step %float %x %y]", "OpSelect %float [OpFOrdLessThan %bool %y %x] 1 0"},
    {"combine-masks", "FMin %float [Step %float %x %y] [OpSelect %float %p 0 2]", kUnchanged},
    {"times-mask", "OpFMul %float [Step %float %x %y] %z", "OpSelect %float [OpFOrdLessThan %bool %y %x] 0 %z"},
    {"times-mask", "OpFMul %float [OpSelect %float %p 2 0] %z", kUnchanged},
    {"compute-selected", "OpFSub %float 1 [OpSelect %float %p 3 5]", "OpSelect %float %p -2 -4"},
    {"compute-selected", "OpFMul %float [OpSelect %float %p %x 5] 3", kUnchanged},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Rewrite, FoldTest, testing::ValuesIn(kRewriteCases), CaseName);

// The tests of eval, algebra and passes each walk their own part of the table likewise.
TEST(RuleTable, HasACaseForEveryRewrite) {
  for (const rules::Rule& rule : rules::Table::Get().rules()) {
    // Pointers are tested in test/passes/walk_test.cpp.
    if (rule.statements.empty() || rule.name.starts_with("algebra-") ||
        rule.ops[0] == Op::OpAccessChain)
      continue;
    EXPECT_TRUE(std::any_of(std::begin(kRewriteCases), std::end(kRewriteCases),
                            [&](const FoldCase& fold) {
                              return fold.rule == rule.name && fold.expected != kUnchanged;
                            }))
        << rule.name;
  }
}

TEST(RuleTable, NamesEachRuleOnce) {
  std::vector<std::string_view> names;
  for (const rules::Rule& rule : rules::Table::Get().rules()) names.push_back(rule.name);
  std::sort(names.begin(), names.end());
  const auto twice = std::adjacent_find(names.begin(), names.end());
  EXPECT_TRUE(twice == names.end()) << *twice;
}

}  // namespace
}  // namespace spvfold::test
