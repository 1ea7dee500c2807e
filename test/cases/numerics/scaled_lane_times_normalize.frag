#version 450
// what: The usual camera ray reads both lanes of its coordinate.
// flags: --verify --preshader pre.h
layout(location = 0) in vec2 uv;
layout(location = 1) in float aspect;
layout(location = 2) in vec3 right;
layout(location = 3) in vec3 up;
layout(location = 0) out vec3 ray;

void main() {
  vec2 p = uv - 0.5;
  p.x *= aspect;
  ray = p.x * right + p.y * normalize(up);
}
