#version 450
// what: A bit cast shows the sign of a zero, which a product with the identity can change.
// has: OpMatrixTimesVector
layout(location = 0) in vec3 v;
layout(location = 0) out uvec3 o;
void main() { o = floatBitsToUint(mat3(1) * v); }
