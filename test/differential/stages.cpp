#include "differential/stages.h"

namespace spvfold::test {
namespace {

#define SPVFOLD_RAYS                          \
  "#extension GL_EXT_ray_tracing : require\n" \
  "#define SLICE int(gl_LaunchIDEXT.x * 16u)\n"
#define SPVFOLD_TRACING                                           \
  "layout(binding = 5) uniform accelerationStructureEXT scene;\n" \
  "layout(location = 1) rayPayloadEXT ivec2 sent;\n"              \
  "layout(location = 2) callableDataEXT int called;\n"

constexpr const char* kTrace =
    "sent.x = $I; sent.y = 1; traceRayEXT(scene, 0u, 255u, 0u, 0u, 0u, vec3(trace & 7), 0.0, "
    "vec3(1), 9.0, 1); "
    "called = sent.y; executeCallableEXT(0u, 2); trace += sent.x + called;";

constexpr StageText kTexts[] = {
    {"vert", "#define SLICE (gl_VertexIndex * 16)\nlayout(location = 0) out vec4 early;\n",
     "early.y = float($I & 255); trace += int(early.y);", "early = vec4(0);",
     "gl_Position = DIGEST;"},
    {"tesc",
     "#define SLICE (gl_InvocationID * 16)\nlayout(vertices = 3) out;\n"
     "layout(location = 0) in vec4 given[];\nlayout(location = 0) out ivec2 "
     "own[];\nlayout(location = 1) patch out vec4 shared_by_all;\n",
     "own[gl_InvocationID].x = $I; trace += own[gl_InvocationID].x;",
     "own[gl_InvocationID] = ivec2(given[gl_InvocationID].xy * 4.0);",
     "own[gl_InvocationID].y += trace; barrier(); trace += own[(gl_InvocationID + 1) % 3].y;"
     "if (gl_InvocationID == 1) { shared_by_all = DIGEST; gl_TessLevelOuter[0] = float(trace & 7); "
     "}"},
    {"tese",
     "#define SLICE (gl_PrimitiveID * 16)\nlayout(triangles) in;\nlayout(location = 0) flat in "
     "ivec2 own[];\n",
     "trace += own[$I & 1].y;", "", "gl_Position = DIGEST * gl_TessCoord.x;"},
    {"geom",
     "#define SLICE (gl_InvocationID * 16)\nlayout(triangles, invocations = 2) "
     "in;\nlayout(line_strip, max_vertices = 64) out;\nlayout(location = 0) out int tag;\n",
     "tag = $I; gl_Position = gl_in[trace & 1].gl_Position; EmitVertex(); if ((trace & 3) == 0) "
     "EndPrimitive();",
     "", "gl_Position = DIGEST; tag = 1; EmitVertex();"},
    {"frag", "#define SLICE (int(gl_FragCoord.x) * 16)\nlayout(location = 0) out vec4 color;\n", "",
     "", "color = DIGEST;"},
    {"comp", "", "", "", ""},
    {"rgen", SPVFOLD_RAYS SPVFOLD_TRACING "layout(binding = 6, rgba32f) uniform image2D picture;\n",
     kTrace, "", "imageStore(picture, ivec2(gl_LaunchIDEXT.xy), DIGEST);"},
    {"rint", SPVFOLD_RAYS "hitAttributeEXT vec4 found;\n",
     "found = vec4($I & 255); if (reportIntersectionEXT(float(trace & 7), 1u)) trace += "
     "int(gl_RayTmaxEXT);",
     "", "found = DIGEST; reportIntersectionEXT(1.0, 0u);"},
    {"rahit", SPVFOLD_RAYS "layout(location = 0) rayPayloadInEXT vec4 result;\n",
     "result.x = float($I & 255); if ((trace & 15) == 3) ignoreIntersectionEXT; if ((trace & 15) "
     "== 5) terminateRayEXT;",
     "", "result = DIGEST;"},
    {"rchit",
     SPVFOLD_RAYS SPVFOLD_TRACING
     "layout(location = 0) rayPayloadInEXT vec4 result;\nhitAttributeEXT vec2 weights;\n",
     kTrace, "trace += int(weights.x * 8.0);", "result = DIGEST;"},
    {"rmiss",
     SPVFOLD_RAYS
     "#extension GL_EXT_ray_query : require\nlayout(binding = 5) uniform accelerationStructureEXT "
     "scene;\nlayout(location = 0) rayPayloadInEXT vec4 result;\n",
     "{ rayQueryEXT query; rayQueryInitializeEXT(query, scene, 0u, uint($I), vec3(0), 0.0, "
     "vec3(1), 9.0);"
     "for (int n = 0; n < 3 && rayQueryProceedEXT(query); ++n) { trace += "
     "rayQueryGetIntersectionPrimitiveIndexEXT(query, false); "
     "rayQueryConfirmIntersectionEXT(query); }"
     "trace += rayQueryGetIntersectionPrimitiveIndexEXT(query, true); }",
     "", "result = DIGEST;"},
    {"rcall", SPVFOLD_RAYS "layout(location = 0) callableDataInEXT vec4 result;\n",
     "result.y = float($I & 255); trace += int(result.y);", "", "result = DIGEST;"},
    {"task",
     "#extension GL_EXT_mesh_shader : require\n#define SLICE int(gl_LocalInvocationIndex * "
     "16u)\nlayout(local_size_x = 2) in;\n"
     "struct Sent { vec4 digests[2]; int marks[2]; };\ntaskPayloadSharedEXT Sent sent;\n",
     "sent.marks[gl_LocalInvocationIndex] = $I;", "",
     "sent.digests[gl_LocalInvocationIndex] = DIGEST; EmitMeshTasksEXT(uint(pushed & 3), 1u, 1u);"},
    {"mesh",
     "#extension GL_EXT_mesh_shader : require\n#define SLICE int(gl_LocalInvocationIndex * "
     "16u)\nlayout(local_size_x = 3) in;\n"
     "layout(triangles, max_vertices = 3, max_primitives = 1) out;\nlayout(location = 0) out int "
     "marks[];\n",
     "marks[gl_LocalInvocationIndex] = $I;", "SetMeshOutputsEXT(3u, uint(pushed & 1));",
     "gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = DIGEST; "
     "gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);"},
};

}  // namespace

const StageText& TextOf(Stage stage) { return kTexts[static_cast<int>(stage)]; }

}  // namespace spvfold::test
