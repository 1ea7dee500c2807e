#version 450
layout(binding = 0) uniform Scene { mat4 projection, view, model; vec4 tint; float time; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  vec2 direction = vec2(cos(time), sin(time));
  float wave = 0.5 + 0.5 * sin(dot(uv, direction) * 20.0 / (1.0 + tint.a));
  color = vec4(pow(tint.rgb, vec3(2.2)) * wave, 1.0);
}
