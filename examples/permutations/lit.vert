#version 450
layout(binding = 0) uniform Camera { mat4 projection; mat4 view; } camera;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 surface_normal;
layout(location = 1) out float distance_to_eye;  // Goes in the variants without fog.

void main() {
  vec4 eye = camera.view * vec4(position, 1.0);
  surface_normal = mat3(camera.view) * normal;
  distance_to_eye = length(eye.xyz);
  gl_Position = camera.projection * eye;
}
