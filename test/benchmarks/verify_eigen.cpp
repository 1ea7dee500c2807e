#include "benchmarks/verify_eigen.h"

#include <Eigen/Geometry>

namespace spvfold::verify {

void EigenMatrixTimesVector(const float* matrices, const float* vectors, float* out, int count) {
  for (int i = 0; i < count; ++i) {
    Eigen::Vector4f::MapAligned(out + 4 * i).noalias() =
        Eigen::Matrix4f::MapAligned(matrices + 16 * i) *
        Eigen::Vector4f::MapAligned(vectors + 4 * i);
  }
}

void EigenQuaternionProduct(const float* left, const float* right, float* out, int count) {
  using Operand = Eigen::Map<const Eigen::Quaternionf, Eigen::Aligned16>;
  for (int i = 0; i < count; ++i) {
    Eigen::QuaternionMapAlignedf(out + 4 * i) = Operand(left + 4 * i) * Operand(right + 4 * i);
  }
}

}  // namespace spvfold::verify
