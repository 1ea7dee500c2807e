float2x2 Rotation(float angle) {
  return float2x2(cos(angle), -sin(angle), sin(angle), cos(angle));
}

float4 main([[vk::location(0)]] float2 corner : POSITION) : SV_Position {
  return float4(mul(mul(Rotation(radians(20.0)), Rotation(radians(25.0))), corner), 0.0, 1.0);
}
