#version 450
// what: At a distance of 5 or more the light is 0, and not NaN.
// flags: --verify --preshader pre.h
layout(location = 0) in float far;
layout(location = 0) out float light;

void main() {
  light = sqrt(max(5.0 - min(far, 5.0), 0.0) / 3.0);
}
