#version 450
// what: The sign of a NaN is no NaN, on the host either.
// flags: --verify --preshader pre.h
layout(binding = 0) uniform Values { vec2 direction; };
layout(location = 0) in float amount;
layout(location = 0) out float push;

void main() {
  push = amount * sign(normalize(direction).x);
}
