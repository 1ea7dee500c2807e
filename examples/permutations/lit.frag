#version 450
layout(constant_id = 0) const int LIGHTS = 1;
layout(constant_id = 1) const bool FOG = false;
layout(binding = 1) uniform Scene { vec4 directions[4]; vec4 fog; } scene;
layout(location = 0) in vec3 surface_normal;
layout(location = 1) in float distance_to_eye;
layout(location = 0) out vec4 color;

void main() {
  float light = 0.0;
  for (int i = 0; i < LIGHTS; ++i) light += max(dot(normalize(surface_normal), scene.directions[i].xyz), 0.0);
  color = vec4(vec3(light), 1.0);
  if (FOG) color.rgb = mix(scene.fog.rgb, color.rgb, exp(-scene.fog.a * distance_to_eye));
}
