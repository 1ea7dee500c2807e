#include "rulefile/soundness.h"

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>

#include "grammar/families.h"

namespace spvfold::rulefile {
namespace {

constexpr int kSamples = 16;      // Of each instance.
constexpr int kTriesForEach = 6;  // Instance that is wanted, since some do not fire.

constexpr ir::Permissions kInexact =
    ir::kAllowRecip | ir::kAllowContract | ir::kAllowReassoc | ir::kAllowTransform;

std::string LanesText(const Lanes& lanes, eval::Shape shape) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(shape.width == 16 ? 5 : shape.width == 32 ? 9 : 17);
  for (const uint64_t& lane : lanes) {
    text << (&lane != lanes.data() ? ", " : lanes.size() > 1 ? "(" : "");
    if (shape.kind == eval::Kind::kFloat) {
      text << eval::ToDouble(lane, shape.width);
    } else if (shape.kind == eval::Kind::kInt) {
      text << eval::SignExtend(lane, shape.width);
    } else {
      text << (lane != 0 ? "true" : "false");
    }
  }
  return text.str() + (lanes.size() > 1 ? ")" : "");
}

}  // namespace

std::string ShapeName(eval::Shape shape) {
  if (rules::IsPair(shape)) return "struct";
  const bool is_float = shape.kind == eval::Kind::kFloat, is_bool = shape.kind == eval::Kind::kBool;
  const std::string bits = shape.width == 32 || is_bool ? "" : std::to_string(shape.width);
  if (shape.rows == 1)
    return is_bool ? "bool" : (is_float ? "float" : "int") + bits + (bits.empty() ? "" : "_t");
  const std::string lead = is_bool ? "b" : !is_float ? "i" + bits : bits.empty() ? "" : "f" + bits;
  const std::string rows = std::to_string(shape.rows);
  return lead +
         (shape.columns == 1 ? "vec" + rows : "mat" + std::to_string(shape.columns) + "x" + rows);
}

Checker::Checker(const rules::Statement& statement, ir::Permissions needs)
    : statement_(statement), needs_(needs) {
  AddForms(statement, 0, needs, forms);
  // The rules that see the replacement may assume no more than this one.
  instances.controls.defaults.fill(needs);
  for (const rules::Pattern* side : {&statement.pattern, &statement.replacement}) {
    for (const rules::Term& term : std::span(side->terms).first(side->size)) {
      if (term.kind == rules::Term::Kind::kNumber) instances.numbers.push_back(term.number);
    }
  }
}

bool Checker::TryForm(const rules::Form& form, int wanted) {
  const int before = compared;
  for (const rules::Signature* root : instances.RootsOf(form)) {
    for (int tries = 0, goal = fired + wanted;
         tries < kTriesForEach * wanted + 24 && fired < goal && fault.empty(); ++tries) {
      const ir::Id id = instances.Generate(form, *root);
      if (!first_instance) first_instance = id;
      if (id) Try(form, id);
    }
  }
  return compared != before;
}

ir::Id Checker::Apply(const rules::Form& form, rules::Match& match) {
  const bool matches = match.is(form.root()) && Matches(instances.builder, form, match);
  return matches ? Substitute(instances.builder, form, match, needs_) : ir::Id{};
}

bool Checker::Try(const rules::Form& form, ir::Id id) {
  // kNoFlush is also withheld where floats round downward.
  mode_.rounding = static_cast<eval::Rounding>(instances.Below(Has(ir::kNoFlush) ? 3 : 4));
  mode_.flush_denormals = !Has(ir::kNoFlush) && instances.Below(2) == 0;
  // A user's first counterexample should need no float mode to be understood.
  if (statement_.file != nullptr && (fired % 2 == 0 || approximates())) mode_ = {};
  instances.controls.modes[0].fill(mode_);
  rules::Match match(instances.module, id);
  const ir::Id replacement = fault.empty() ? Apply(form, match) : ir::Id{};
  if (!replacement) return false;
  ++fired;
  for (int i = 0; i < kSamples && fault.empty(); ++i)
    Compare(match, replacement, i >= kSamples / 4);
  if (on_firing) on_firing(form, match);
  return true;
}

void Checker::Compare(const rules::Match& match, ir::Id replacement, bool edges) {
  Sample sample{.mode = mode_, .edges = edges};
  const std::optional<Lanes> before = instances.Evaluate(match, sample);
  if (!before || (sample.has_nan && Has(ir::kNotNaN)) || (sample.has_infinity && Has(ir::kNotInf)))
    return;
  const double largest = sample.largest * std::max(sample.largest, 1.0);
  // Any other way of computing has other numbers at which it overflows or underflows.
  const bool may_stray =
      Has(kInexact) && !approximates() && sample.extreme && !sample.has_nan && !sample.has_infinity;
  const std::optional<Lanes> after = instances.Evaluate(replacement, sample);
  if (sample.uncertain || (may_stray && (Has(ir::kNotInf) || (after && !sample.has_infinity))))
    return;
  ++compared;
  const ir::Type type = match.type();
  const int width = type.shape.width;
  const auto same = [&](uint64_t a, uint64_t b) {
    if (a == b || !type.is(eval::Kind::kFloat)) return a == b;
    NoteTurn(eval::ToDouble(a, width), eval::ToDouble(b, width));
    return MayStandFor(a, b, width, largest);
  };
  if (after && (std::ranges::equal(*before, *after, same) || IsCloseCall(match, sample, largest)))
    return;
  Report(match, sample, *before, after);
}

void Checker::NoteTurn(double before, double after) {
  turns.negative |= before >= 0 && after < 0;
  turns.positive |= before <= 0 && after > 0;
  turns.zero |= (before > 0 && after <= 0) || (before < 0 && after >= 0);
}

// Whether it orders two floats that another rounding, where one is allowed, may order otherwise.
bool Checker::IsCloseCall(ir::Id id, Sample& sample, double largest) {
  constexpr grammar::Family kFloatOrders{Op::OpFOrdLessThan, Op::OpFUnordGreaterThanEqual};
  const ir::Value test = instances.builder(id);
  if (!kFloatOrders.Has(test.op()) || !Has(ir::kAllowTransform)) return false;
  const std::optional<Lanes> a = instances.Evaluate(test[0], sample);
  const std::optional<Lanes> b = instances.Evaluate(test[1], sample);
  for (size_t lane = 0; a && b && lane < a->size(); ++lane) {
    if (MayStandFor((*a)[lane], (*b)[lane], test[0].shape().width, largest)) return true;
  }
  return false;
}

bool Checker::MayStandFor(uint64_t a, uint64_t b, int width, double largest) const {
  const double before = eval::ToDouble(a, width);
  const double after = eval::ToDouble(b, width);
  if (std::isnan(before) || std::isnan(after)) return std::isnan(before) && std::isnan(after);
  if (approximates())
    return before == after || std::abs(before - after) <= *statement_.file->within;
  if (before == after) return Has(ir::kNoSignedZero);
  // These allow other roundings, of values as large as a product of any two on the way.
  if (!Has(kInexact)) return false;
  const double unit = eval::ToDouble(eval::FromDouble(1, width) + 1, width) - 1;
  return std::abs(before - after) <= 4 * (unit * largest + eval::ToDouble(1, width));
}

void Checker::Report(const rules::Match& match, Sample& sample, const Lanes& before,
                     const std::optional<Lanes>& after) {
  for (uint8_t i = 1; i < rules::Variable::kCount; ++i) {
    if (match.places[i] == 0) continue;
    const ir::Value value = match[rules::Variable{i}];
    const std::optional<Lanes> lanes = instances.Evaluate(value, sample);
    fault +=
        (fault.empty() ? "with " : ", ") + ShapeName(value.shape()) + " " +
        (statement_.file != nullptr ? statement_.file->variables[i] : "v" + std::to_string(i)) +
        " = " + (lanes ? LanesText(*lanes, value.shape()) : "?");
  }
  for (int i = 0; i < statement_.pattern.size; ++i) {
    const int width = instances.module.type_of(match.terms[i]).shape.width;
    if (width != 1 && width != 32) fault_width = width;
  }
  if (mode_.rounding != eval::Rounding::kNearestEven) fault += " and directed rounding";
  if (mode_.flush_denormals) fault += " and denormals flushed";
  fault += (fault.empty() ? "the pattern gives " : ", the pattern gives ") +
           LanesText(before, match.shape()) + " and the replacement " +
           (after ? LanesText(*after, match.shape()) : "is undefined");
}

}  // namespace spvfold::rulefile
