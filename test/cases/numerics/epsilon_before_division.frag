#version 450
// what: The epsilon that keeps a divisor above 0 is not merged into the 1.
// flags: --verify --preshader pre.h
layout(location = 0) in vec3 mapped;
layout(location = 0) out vec3 radiance;

void main() {
  radiance = mapped / (1.0 - max(mapped.r, max(mapped.g, mapped.b)) + 1e-8);
}
