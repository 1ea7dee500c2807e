// Lengths, directions and reflections. Formulas with a root are computed in double precision and
// rounded to nearest at the end; the others round each step.
#include <algorithm>
#include <cmath>

#include "eval/linear.h"

namespace spvfold::eval {
namespace {

double WideDot(const Vector& a, const Vector& b) { return Float(kDouble).Dot(a, b); }

bool HasInfinity(const Vector& v) {
  return std::ranges::any_of(v, [](double x) { return std::isinf(x); });
}

bool IsZero(const Vector& v) {
  return std::ranges::all_of(v, [](double x) { return x == 0; });
}

// v = direction * 2^exponent, scaled so that squares neither overflow nor underflow.
struct Scaled {
  Vector direction;
  int exponent;

  double length() const { return std::sqrt(WideDot(direction, direction)); }
};

Scaled Scale(const Vector& v) {
  double largest = 0;
  for (const double x : v) largest = std::max(largest, std::fabs(x));
  const int exponent = largest == 0 || std::isinf(largest) ? 0 : std::ilogb(largest);
  return {MakeVector(v.size, [&](int i) { return std::ldexp(v[i], -exponent); }), exponent};
}

double Length(const Float& fp, const Vector& v) {
  const Scaled scaled = Scale(v);
  return fp.Nearest().Ldexp(scaled.length(), scaled.exponent);
}

double Distance(const Float& fp, const Vector& a, const Vector& b) {
  return Length(fp, MakeVector(a.size, [&](int i) { return a[i] - b[i]; }));
}

Folded<Vector> Normalize(const Float& fp, const Vector& v) {
  if (IsZero(v)) return Outcome::kUndefined;
  const Scaled scaled = Scale(v);
  const double length = scaled.length();
  return MakeVector(v.size,
                    [&](int i) { return fp.Nearest().Round(scaled.direction[i] / length); });
}

// OpenCL returns a zero vector as it is, and lets infinite lanes alone set the direction.
Folded<Vector> ClNormalize(const Float& fp, const Vector& v) {
  if (IsZero(v)) return v;
  if (!HasInfinity(v)) return Normalize(fp, v);
  return Normalize(fp, MakeVector(v.size, [&](int i) {
                     return std::isinf(v[i]) ? std::copysign(1.0, v[i]) : 0 * v[i];
                   }));
}

// OpenCL also crosses vectors of four lanes, and sets the last to zero.
Folded<Vector> Cross(const Float& fp, const Vector& a, const Vector& b) {
  if (a.size != 3 && a.size != 4) return Outcome::kUnsupported;
  return MakeVector(a.size, [&](int i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    return i == 3 ? 0 : fp.Sub(fp.Mul(a[j], b[k]), fp.Mul(b[j], a[k]));
  });
}

Vector FaceForward(const Float& fp, const Vector& n, const Vector& incident,
                   const Vector& reference) {
  const double sign = fp.Dot(reference, incident) < 0 ? 1 : -1;
  return MakeVector(n.size, [&](int i) { return sign * n[i]; });
}

Vector Reflect(const Float& fp, const Vector& incident, const Vector& n) {
  const double twice = fp.Mul(2, fp.Dot(n, incident));
  return MakeVector(n.size, [&](int i) { return fp.Sub(incident[i], fp.Mul(twice, n[i])); });
}

Vector Refract(const Float& fp, const Vector& incident, const Vector& n, double eta) {
  const double d = WideDot(n, incident);
  const double k = 1 - eta * eta * (1 - d * d);
  return MakeVector(n.size, [&](int i) {
    return k < 0 ? 0 : fp.Nearest().Round(eta * incident[i] - (eta * d + std::sqrt(k)) * n[i]);
  });
}

// The ratio of indices may have another width than the vectors.
Outcome EvaluateRefract(const Context& context, Operands operands, Results results) {
  if (operands.size() != 3 || !linear::Fits("n n n", operands.first(2), results) ||
      !IsFloat(results[0].shape) || !IsFloat(operands[2].shape) || operands[2].shape.lanes() != 1) {
    return Outcome::kUnsupported;
  }
  return linear::Apply(context, operands, results[0], Refract);
}

constexpr Operation kGeometryOperations[] = {
    Linear<Length, "n 1">("glsl-length", Op::GlslLength),
    Linear<Distance, "n n 1">("glsl-distance", Op::GlslDistance),
    Linear<Cross, "3 3 3">("glsl-cross", Op::GlslCross),
    Linear<Normalize, "n n">("glsl-normalize", Op::GlslNormalize),
    Linear<FaceForward, "n n n n">("glsl-face-forward", Op::GlslFaceForward),
    Linear<Reflect, "n n n">("glsl-reflect", Op::GlslReflect),
    {"glsl-refract", Op::GlslRefract, false, EvaluateRefract},

    Linear<Cross, "n n n">("cl-cross", Op::ClCross),
    Linear<Distance, "n n 1">("cl-distance", Op::ClDistance),
    Linear<Length, "n 1">("cl-length", Op::ClLength),
    Linear<ClNormalize, "n n">("cl-normalize", Op::ClNormalize),
    Linear<Distance, "n n 1">("cl-fast-distance", Op::ClFastDistance),
    Linear<Length, "n 1">("cl-fast-length", Op::ClFastLength),
    Linear<ClNormalize, "n n">("cl-fast-normalize", Op::ClFastNormalize),
};

}  // namespace

std::span<const Operation> GeometryOperations() { return kGeometryOperations; }

}  // namespace spvfold::eval
