#version 450
// what: What cannot be negative is not stored negative, since a later pass may take its root.
// flags: --verify --preshader pre.h
layout(location = 0) in float brightness;
layout(location = 0) out float bright;

void main() {
  bright = (max(brightness, 0.7) - 0.7) * 5.0;
}
