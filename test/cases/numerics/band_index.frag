#version 450
// what: At a height of 5 the band is 0, and not -1.
// flags: --verify --preshader pre.h
layout(location = 0) in float height;
layout(location = 0) out float band;

void main() {
  band = 0.0;
  if (height >= 0.0 && height <= 5.0) band = float(clamp(int(floor((5.0 - height) * 0.7 * 0.9)), 0, 7));
}
