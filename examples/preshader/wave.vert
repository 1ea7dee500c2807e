#version 450
layout(binding = 0) uniform Scene { mat4 projection, view, model; vec4 tint; float time; };
layout(location = 0) out vec2 uv;

void main() {
  uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = projection * view * model * vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
