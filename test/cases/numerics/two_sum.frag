#version 450
// what: The rounding error of a sum is computed, and not taken for 0.
// flags: --verify --preshader pre.h
layout(location = 0) in float far;
layout(location = 1) in float near;
layout(location = 0) out vec2 pair;

void main() {
  float sum = far + near;
  float taken = sum - far;
  pair = vec2(sum, (far - (sum - taken)) + (near - taken));
}
