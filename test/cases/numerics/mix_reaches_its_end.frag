#version 450
// what: With a weight of 1, a mix is its second value.
// flags: --verify --preshader pre.h
layout(binding = 0) uniform Values { vec3 hot; vec3 cold; };
layout(location = 0) in vec3 weight;
layout(location = 0) out vec3 colour;

void main() {
  colour = mix(hot * 0.5, cold * 0.5, weight);
}
