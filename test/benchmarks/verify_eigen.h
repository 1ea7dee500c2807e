// Eigen's products over arrays, in a file that is built for the kernels' instruction set.
#pragma once

namespace spvfold::verify {

// The arrays are aligned to 64 bytes.
void EigenMatrixTimesVector(const float* matrices, const float* vectors, float* out, int count);
void EigenQuaternionProduct(const float* left, const float* right, float* out, int count);

}  // namespace spvfold::verify
