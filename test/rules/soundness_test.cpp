// Every statement of the rule table, on instances of its pattern at each width: both sides have the
// same value, and it does not apply without a permission that it declares.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "ir/constants.h"
#include "ir/types.h"
#include "rulefile/soundness.h"
#include "rules/notation.h"

namespace spvfold::test {
namespace {

using namespace rules::notation;
using eval::Kind;
using ir::Id;
using rulefile::Instances;
using rules::Form;
using rules::Match;
using rules::Statement;

// Types and run-time values for the examples, at one width.
struct Parts {
  Parts(Instances& instances, uint8_t bits) : t(instances), width(bits) {}

  Id Extract(Id whole, uint32_t index) const {
    return t.Make(OpCompositeExtract, PartType(t.module, t.module[whole].type, index), {whole},
                  {index});
  }
  Id Insert(Id part, Id whole, std::vector<uint32_t> path) const {
    return t.Make(OpCompositeInsert, t.module[whole].type, {part, whole}, std::move(path));
  }
  Id Chain(Op op, std::vector<Id> operands) const {
    return t.Make(op, pointer, std::move(operands));
  }
  uint32_t Lane() const { return t.Below(3); }

  Instances& t;
  uint8_t width;
  Id real = t.Type({Kind::kFloat, width}), vec3 = t.Type({Kind::kFloat, width, 3});
  Id mat = t.Type({Kind::kFloat, width, 3, 2}), uint = t.Type({Kind::kInt, width});
  Id boolean = t.Type({}), bvec2 = t.Type({Kind::kBool, 1, 2});
  Id record = t.Declare(OpTypeStruct, {real, vec3}), twin = t.Declare(OpTypeStruct, {real, vec3});
  Id pointer = PointerType(t.module, StorageClass::Function, real);
  Id f = t.Input(real), g = t.Input(real), v = t.Input(vec3), m = t.Input(mat), s = t.Input(record);
  Id i = t.Input(uint), j = t.Input(uint), root = t.Input(pointer);
};

// For a statement whose pattern does not say all that it needs, or has an instruction that only
// moves parts. Each is made many times, and may draw at random.
struct Example {
  std::string_view rule;
  Id (*make)(Instances& t, const Parts& a);
};

#define EXAMPLE(rule, instruction)                                                  \
  Example {                                                                         \
    rule, []([[maybe_unused]] Instances& t, const Parts& a) { return instruction; } \
  }

Op Pick(Instances& t, std::initializer_list<Op> ops) { return ops.begin()[t.Below(ops.size())]; }
Op AnyChain(Instances& t) { return Pick(t, {OpAccessChain, OpInBoundsAccessChain}); }
Id Regroupable(Instances& t, const Parts& a, Op op) {
  const Id k = t.Input(a.uint);
  t.Make(op, a.uint, {t.Below(2) == 0 ? a.i : a.j, k});
  return t.Make(op, a.uint, {t.Make(op, a.uint, {a.i, a.j}), k});
}

// A run-time integer from 0 to 15, and a float from 0 to 1.
Id Nibble(Instances& t, const Parts& a) {
  return t.Make(OpBitwiseAnd, a.uint, {a.i, t.builder.Splat(a.uint, 15)});
}
Id Real(Instances& t, const Parts& a, double value) {
  return t.builder.Splat(a.real, eval::FromDouble(value, a.width));
}
Id Unit(Instances& t, const Parts& a) {
  return t.Make(GlslFClamp, a.real, {a.f, Real(t, a, 0), Real(t, a, 1)});
}

// On either side of those bounds.
Id NearNibble(Instances& t, const Parts& a) {
  return t.builder.Splat(a.uint, t.Below(3) == 0 ? 0 : 14 + t.Below(3));
}
Id NearUnit(Instances& t, const Parts& a) { return Real(t, a, t.Below(5) * 0.5 - 0.5); }

// Mostly zeros, with ones on the diagonal or elsewhere.
Id Selector(Instances& t, const Parts& a, uint8_t rows, uint8_t columns) {
  eval::Value value{{Kind::kFloat, a.width, rows, columns}, {}};
  for (int i = 0; i < rows * columns; ++i) {
    const bool one = (i % rows == i / rows) != (t.Below(6) == 0);
    value.lanes[i] = eval::FromDouble(t.Below(20) == 0 ? 2 : one ? 1 : 0, a.width);
  }
  return ir::MakeConstant(t.module, t.Type(value.shape), value);
}

// clang-format off
constexpr Example kExamples[] = {
    EXAMPLE("matrix-selects-lanes", t.Make(OpMatrixTimesVector, t.Type({Kind::kFloat, a.width, 4}), {Selector(t, a, 4, 3), a.v})),
    EXAMPLE("matrix-selects-lanes", t.Make(OpVectorTimesMatrix, t.Type({Kind::kFloat, a.width, 2}), {a.v, Selector(t, a, 3, 2)})),
    EXAMPLE("matrix-selects-lanes", t.Make(OpMatrixTimesMatrix, a.mat, {a.m, Selector(t, a, 2, 2)})),
    EXAMPLE("matrix-selects-lanes", t.Make(OpMatrixTimesMatrix, a.mat, {Selector(t, a, 3, 3), a.m})),
    EXAMPLE("extract-known-part", a.Extract(a.Insert(a.f, a.v, {a.Lane()}), a.Lane())),
    EXAMPLE("extract-known-part", a.Extract(a.Insert(a.v, a.s, {1}), t.Below(2))),
    EXAMPLE("extract-known-part", a.Extract(t.Constant(a.mat), t.Below(2))),
    EXAMPLE("extract-of-extract", a.Extract(a.Extract(a.m, t.Below(2)), a.Lane())),
    EXAMPLE("arrange-lanes", t.Make(OpCompositeConstruct, a.vec3, {a.Extract(a.v, a.Lane()), a.Extract(a.v, a.Lane()), a.Extract(a.v, a.Lane())})),
    EXAMPLE("arrange-lanes", t.Make(OpVectorShuffle, a.vec3, {a.Insert(a.f, a.v, {a.Lane()}), t.Constant(a.vec3)}, {a.Lane(), a.Lane() + 3, a.Lane()})),
    EXAMPLE("construct-constant", t.Make(OpCompositeConstruct, a.record, {t.Constant(a.real), t.Constant(a.vec3)})),
    EXAMPLE("construct-whole", t.Make(OpCompositeConstruct, a.mat, {a.Extract(a.m, t.Below(2)), a.Extract(a.m, t.Below(2))})),
    EXAMPLE("insert-into-known-parts", a.Insert(a.f, t.Make(OpCompositeConstruct, a.record, {a.g, a.v}), {1, a.Lane()})),
    EXAMPLE("insert-at-same-place", a.Insert(a.Extract(a.v, a.Lane()), a.v, {a.Lane()})),
    EXAMPLE("insert-at-same-place", a.Insert(a.f, a.Insert(a.g, a.s, {1, a.Lane()}), {1, a.Lane()})),
    EXAMPLE("known-dynamic-index", t.Make(OpVectorExtractDynamic, a.real, {a.v, t.Index(a.Lane())})),
    EXAMPLE("known-dynamic-index", t.Make(OpVectorInsertDynamic, a.vec3, {a.v, a.f, t.Index(a.Lane())})),
    EXAMPLE("remove-copy", t.Make(OpCopyObject, a.record, {a.s})),
    EXAMPLE("copy-known-parts", t.Make(OpCopyLogical, a.twin, {t.Make(OpCompositeConstruct, a.record, {a.f, a.v})})),
    EXAMPLE("merge-access-chains", a.Chain(AnyChain(t), {a.root})),
    EXAMPLE("merge-access-chains", a.Chain(AnyChain(t), {a.Chain(AnyChain(t), {a.root, a.i}), a.j})),
    EXAMPLE("integer-regroup", Regroupable(t, a, Pick(t, {OpIAdd, OpIMul}))),
    EXAMPLE("needless-mask", t.Make(Pick(t, {OpBitwiseAnd, OpUMod, OpSRem, OpSMod}), a.uint, {Nibble(t, a), NearNibble(t, a)})),
    EXAMPLE("needless-mask", t.Make(OpBitwiseOr, a.uint, {t.Make(OpBitwiseOr, a.uint, {a.i, NearNibble(t, a)}), NearNibble(t, a)})),
    EXAMPLE("needless-mask", t.Make(OpBitwiseAnd, a.uint, {t.Make(Pick(t, {OpBitwiseOr, OpBitwiseXor}), a.uint, {a.j, Nibble(t, a)}), NearNibble(t, a)})),
    EXAMPLE("needless-mask", t.Make(OpBitwiseAnd, a.uint, {t.Make(Pick(t, {OpIAdd, OpISub}), a.uint, {a.i, NearNibble(t, a)}), NearNibble(t, a)})),
    EXAMPLE("needless-integer-limit", t.Make(Pick(t, {GlslUMin, GlslSMin, GlslUMax, GlslSMax}), a.uint, {Nibble(t, a), NearNibble(t, a)})),
    EXAMPLE("needless-integer-limit", t.Make(Pick(t, {GlslUClamp, GlslSClamp}), a.uint, {Nibble(t, a), NearNibble(t, a), NearNibble(t, a)})),
    EXAMPLE("needless-integer-limit", t.Make(GlslSAbs, a.uint, {Nibble(t, a)})),
    EXAMPLE("compare-float-range", t.Make(Pick(t, {OpFOrdLessThan, OpFUnordLessThan, OpFOrdGreaterThanEqual, OpFUnordNotEqual}), a.boolean, {Unit(t, a), NearUnit(t, a)})),
    EXAMPLE("compare-float-range", t.Make(OpIsNan, a.boolean, {t.Make(OpConvertUToF, a.real, {Nibble(t, a)})})),
    EXAMPLE("needless-float-limit", t.Make(Pick(t, {GlslFMin, GlslNMin, GlslFMax, GlslNMax}), a.real, {Unit(t, a), NearUnit(t, a)})),
    EXAMPLE("needless-float-limit", t.Make(Pick(t, {GlslFClamp, GlslNClamp}), a.real, {Unit(t, a), NearUnit(t, a), NearUnit(t, a)})),
    EXAMPLE("needless-float-limit", t.Make(GlslFAbs, a.real, {Unit(t, a)})),
    EXAMPLE("any-or-all-known", t.Make(Pick(t, {OpAny, OpAll}), a.boolean, {t.Make(OpCompositeConstruct, a.bvec2, {t.Input(a.boolean), t.Constant(a.boolean)})})),
};
// clang-format on

// The check that a file's rules get too, and what only ours need.
class OurChecker {
 public:
  OurChecker(const Statement& statement, std::string_view rule, ir::Permissions needs)
      : statement_(statement), rule_(rule), needs_(needs) {
    checker_.on_firing = [this](const Form& form, const Match& match) {
      const rules::Hints hints = CoarseHints(match) | FineHints(t_.builder, match, form.hints);
      if ((form.hints & ~hints) != 0) Report("the filter hides an instance");
      CheckRefusals(form, match);
    };
  }

  // The first that it finds, or empty.
  std::string Fault() {
    const bool may_decline = statement_.guard != nullptr || statement_.replacement.size == 0;
    const bool has_examples = std::ranges::count(kExamples, rule_, &Example::rule) != 0;
    for (const Form& form : checker_.forms) {
      if (!checker_.TryForm(form, may_decline ? 10 : 2) && !has_examples)
        Report("no instance fires in one of its forms");
    }
    for (const Example& example : kExamples) {
      for (int i = 0; i < 150 && example.rule == rule_; ++i) {
        const Id id = example.make(t_, Parts(t_, 16 << i % 3));
        for (const Form& form : checker_.forms) checker_.Try(form, id);
      }
    }
    if (checker_.compared == 0) Report("no instance fires");
    return checker_.fault.empty() ? fault_ : "values differ: " + checker_.fault;
  }

 private:
  void Report(const std::string& fault) {
    if (fault_.empty()) fault_ = fault;
  }

  bool Has(ir::Permissions any) const { return (needs_ & any) != 0; }

  // Withholds each permission from the function and from each instruction, and pins each inner one.
  void CheckRefusals(const Form& form, const Match& match) {
    const auto refuses = [&](const std::string& why) {
      Match again(t_.module, match.id());
      if (checker_.Apply(form, again)) Report("fires " + why);
    };
    for (int bit = 1; bit <= needs_; bit *= 2) {
      if (!Has(bit)) continue;
      t_.controls.defaults.fill(needs_ & ~bit);
      refuses("without permission " + std::to_string(bit));
      t_.controls.defaults.fill(needs_);
    }
    for (int i = 0; i < statement_.pattern.size; ++i) {
      const rules::Term& term = statement_.pattern.terms[i];
      if (term.arity == 0 || term.kind == rules::Term::Kind::kEach) continue;
      const Id id = match.terms[i];
      const ir::Attributes original = t_.module[id].attributes;
      for (int bit = 1; bit <= ir::kFastMath && form.op(term) != OpNop; bit *= 2) {
        t_.module[id].attributes.bits = ir::Attributes::kHasFastMath;
        t_.module[id].attributes.fast_math = ir::kFastMath & ~bit;
        if (Has(bit)) refuses("on an instruction without permission " + std::to_string(bit));
      }
      t_.module[id].attributes.bits = ir::Attributes::kPinned;
      if (i != 0) refuses("through a pinned instruction");
      t_.module[id].attributes = original;
    }
  }

  const Statement& statement_;
  std::string_view rule_;
  ir::Permissions needs_;
  rulefile::Checker checker_{statement_, needs_};
  Instances& t_ = checker_.instances;
  std::string fault_;
};

TEST(RuleTable, EveryStatementHolds) {
  for (const rules::Rule& rule : rules::Table::Get().rules()) {
    for (size_t i = 0; i < rule.statements.size(); ++i) {
      EXPECT_EQ(OurChecker(rule.statements[i], rule.name, rule.needs).Fault(), "")
          << rule.name << ", statement " << i + 1;
    }
  }
}

TEST(RuleTable, WrongStatementsAreCaught) {
  using ir::kNoFlush, ir::kNotInf, ir::kNotNaN;
  const auto on_halves = [](const Match& m) {
    return m.shape() == eval::Shape{Kind::kFloat, 16, 3};
  };
  // The summary is how the fault begins.
  const Statement wrong[] = {
      Rewrite("swapped", "values differ", kNoFlush, FAdd(x, FNegate(y)), FSub(y, x)),
      Rewrite("other-choice", "values differ", kExact, Select(LogicalNot(p), x, y),
              Select(p, x, y)),
      Rewrite("inexact-but-wrong", "values differ", 0xff, FMix(x, y, 1), x),
      Rewrite("one-shape", "values differ", kNoFlush, FNegate(x), x).When(on_halves),
      Rewrite("no-guard", "values differ", kExact, UDiv(UDiv(x, c), d), UDiv(x, IMul(c, d))),
      Rewrite("lacks-signed-zero", "values differ", kNoFlush, FAdd(x, 0), x),
      Rewrite("lacks-no-flush", "values differ", kExact, FMul(x, 1), x),
      Rewrite("lacks-not-nan", "values differ", kNotInf | kNoFlush, FSub(x, x), 0),
      Rewrite("lacks-not-inf", "values differ", kNotNaN, FOrdLessThan(x, Exactly(INFINITY)), kTrue),
      Rewrite("lacks-reassoc", "values differ", kNoFlush | ir::kFiniteUnsigned, FSub(FAdd(x, y), y),
              x),
      Rewrite("ill-typed", "no instance fires", kExact, FNegate(SNegate(x)), x),
      Algorithm("no-example", "no instance fires", Bitcast,
                [](rules::Builder&, ir::Value inst) { return inst[0].id(); }),
  };
  for (const Statement& statement : wrong) {
    const std::string fault = OurChecker(statement, statement.name, statement.needs).Fault();
    EXPECT_TRUE(fault.starts_with(statement.summary)) << statement.name << ": " << fault;
  }
}

}  // namespace
}  // namespace spvfold::test
