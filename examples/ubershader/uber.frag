#version 450
layout(constant_id = 0) const int kLights = 4;
layout(constant_id = 1) const bool kFog = false;

layout(push_constant) uniform Scene {
  vec3 fog_color;
  float stops;
} scene;

layout(location = 0) in vec3 normal;
layout(location = 1) in float depth;
layout(location = 0) out vec4 color;

// The lights stand in a ring.
vec3 light_direction(int index) {
  float angle = radians(360.0) * float(index) / float(kLights);
  return normalize(vec3(cos(angle), 1.0, sin(angle)));
}

void main() {
  vec3 light = vec3(0.0);
  for (int i = 0; i < kLights; ++i) light += max(dot(normal, light_direction(i)), 0.0);
  if (kFog) light = mix(scene.fog_color, light, exp(-depth));
  color = vec4(light * exp2(scene.stops), 1.0);
}
