const float kSaturation = 1.25;

mat3 saturation(float amount) {
  const vec3 luma = vec3(0.2126, 0.7152, 0.0722);
  return outerProduct(vec3(1.0 - amount), luma) + mat3(amount);
}
