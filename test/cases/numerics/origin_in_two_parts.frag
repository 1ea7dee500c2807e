#version 450
// what: The low part of an origin is added after the large parts have cancelled.
// flags: --verify --preshader pre.h
layout(binding = 0) uniform Values { vec3 high; vec3 low; float cell_size; };
layout(location = 0) in vec3 cell;
layout(location = 0) out vec3 place;

void main() {
  vec3 coarse = high - cell * cell_size;
  place = coarse + low;
}
