#version 450
// what: Every value that the shader computes is finite, so the edge stays where it is.
// flags: --verify --preshader pre.h
layout(binding = 0) uniform Values { float scale; float edge; float softness; };
layout(location = 0) in float x;
layout(location = 0) out float ramp;

void main() {
  ramp = clamp((x * scale - edge) / max(softness, 1e-36), 0.0, 1.0);
}
