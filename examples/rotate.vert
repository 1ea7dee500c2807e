#version 450
layout(location = 0) in vec2 position;
layout(location = 0) out vec2 uv;

mat2 rotation(float angle) {
  return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void main() {
  uv = rotation(radians(30.0)) * mat2(2.0, 0.0, 0.0, 0.5) * position;
}
