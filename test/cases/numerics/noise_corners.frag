#version 450
// what: Two cells hash their shared corner from the same bits, or the noise has seams.
// flags: --verify --preshader pre.h
layout(location = 0) in vec2 place;
layout(location = 0) out float cloud;

float hash(vec2 corner) { return fract(sin(dot(corner, vec2(41.3, 289.1))) * 27183.7); }

void main() {
  vec2 cell = floor(place), t = fract(place);
  float low = mix(hash(cell), hash(cell + vec2(1.0, 0.0)), t.x);
  float high = mix(hash(cell + vec2(0.0, 1.0)), hash(cell + vec2(1.0, 1.0)), t.x);
  cloud = mix(low, high, t.y);
}
