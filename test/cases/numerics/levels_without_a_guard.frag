#version 450
// what: A clamped value less its lower bound is never negative.
// flags: --verify --preshader pre.h
layout(location = 0) in float brightness;
layout(location = 0) out float glow;

void main() {
  glow = pow((clamp(brightness, 0.7, 0.9) - 0.7) * 5.0, 1.8);
}
