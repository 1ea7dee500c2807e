#version 450
// what: The eye is subtracted before the rotation, or tiles shake far from the origin.
// flags: --verify --preshader pre.h
layout(binding = 0) uniform Values { mat3 turn; vec3 eye; float tile_size; };
layout(location = 0) in vec3 tile;
layout(location = 0) out vec3 seen;

void main() {
  seen = turn * (tile * tile_size - eye);
}
