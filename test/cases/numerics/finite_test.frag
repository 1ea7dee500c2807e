#version 450
// what: x - x == 0 can only be a test for a finite x, so it stays.
// flags: --verify --preshader pre.h
layout(location = 0) in float light;
layout(location = 0) out float history;

void main() {
  history = light - light == 0.0 ? light : 0.0;
}
