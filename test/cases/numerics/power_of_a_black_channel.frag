#version 450
// what: 0 to a positive power is 0, and not NaN.
// flags: --verify --preshader pre.h
layout(binding = 0) uniform Values { vec3 tint; };
layout(location = 0) in vec3 layers;
layout(location = 0) out vec3 colour;

void main() {
  colour = pow(tint, layers * 2.0 + 1.0);
}
