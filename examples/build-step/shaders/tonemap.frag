#version 450
#extension GL_GOOGLE_include_directive : require
#include "color.glsl"

layout(push_constant) uniform Settings { float stops; } settings;
layout(binding = 0) uniform sampler2D scene;
layout(location = 0) out vec4 color;

void main() {
  vec3 light = texelFetch(scene, ivec2(gl_FragCoord.xy), 0).rgb;
  light = saturation(kSaturation) * exp2(settings.stops) * light;
  color = vec4(light / (light + 1.0), 1.0);
}
