#version 450
// what: Black video is 0, and not NaN.
// flags: --verify --preshader pre.h
layout(location = 0) in float luma;
layout(location = 0) out float light;

void main() {
  const float black = 16.0 / 255.0;
  float level = (max(luma, black) - black) * (255.0 / 219.0);
  light = pow(max(level, 0.0), 2.4);
}
