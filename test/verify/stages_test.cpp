// The stages beyond vertex, fragment and compute, and what a comparison must not overlook.
#include <gmock/gmock.h>

#include "verify/shaders.h"

namespace spvfold::verify {
namespace {

using test::Stage;

// The text is compiled with each of two replacements for its @.
struct Twins {
  const char* name;
  Stage stage;
  const char* text;
  const char* first;
  const char* second;
};

#define GEOMETRY                                                                              \
  "layout(triangles) in; layout(line_strip, max_vertices = 4) out; layout(location = 0) out " \
  "float o;"
#define PATCH                                                                                     \
  "layout(vertices = 2) out; layout(location = 0) out float o[]; layout(location = 1) patch out " \
  "float q;"
#define MESH                                                                                    \
  "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 2) in; taskPayloadSharedEXT " \
  "uint sent[2];"
#define RAYS                                                                                       \
  "#extension GL_EXT_ray_tracing : require\nlayout(binding = 0) uniform accelerationStructureEXT " \
  "scene;"
#define TRACE                                                                                     \
  RAYS "layout(location = 0) rayPayloadEXT vec2 load; layout(binding = 1) buffer B { float r; };" \
       "void trace(float far) { traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), far, "   \
       "0); }"
#define PIXEL "layout(location = 0) in vec2 v; layout(location = 0) out float o;"

constexpr Twins kTwins[] = {
    {"EarlierVertex", Stage::kGeometry,
     GEOMETRY "void main() { o = gl_in[@].gl_Position.x; EmitVertex(); o = 1; EmitVertex(); }", "0",
     "1"},
    {"Strips", Stage::kGeometry,
     GEOMETRY "void main() { o = 1; EmitVertex(); @ o = 2; EmitVertex(); }", "EndPrimitive();", ""},
    {"ExtraVertex", Stage::kGeometry, GEOMETRY "void main() { o = 1; EmitVertex(); @ }", "",
     "o = 1; EmitVertex();"},
    {"NeighbourInPatch", Stage::kTessellationControl,
     PATCH "void main() { o[gl_InvocationID] = gl_InvocationID; barrier(); q = o[@]; }", "0", "1"},
    {"Level", Stage::kTessellationControl, PATCH "void main() { gl_TessLevelOuter[@] = 2; }", "0",
     "1"},
    {"Coordinate", Stage::kTessellationEvaluation,
     "layout(quads) in; void main() { gl_Position = gl_in[1].gl_Position * gl_TessCoord.@; }", "x",
     "y"},
    {"TaskCount", Stage::kTask, MESH "void main() { EmitMeshTasksEXT(@, 1, 1); }", "1", "2"},
    {"TaskPayload", Stage::kTask,
     MESH "void main() { sent[gl_LocalInvocationIndex] = @; EmitMeshTasksEXT(1, 1, 1); }", "1",
     "2"},
    {"Primitives", Stage::kMesh,
     MESH
     "layout(points, max_vertices = 2, max_primitives = 2) out; void main() { SetMeshOutputsEXT(2, "
     "2); gl_PrimitivePointIndicesEXT[gl_LocalInvocationIndex] = sent[@]; }",
     "0", "1"},
    {"TraceOperand", Stage::kRayGeneration, TRACE "void main() { trace(@); }", "8", "9"},
    {"SentPayload", Stage::kRayGeneration, TRACE "void main() { load.y = @; trace(9); }", "1", "2"},
    {"ReturnedPayload", Stage::kRayGeneration,
     TRACE "void main() { trace(9); vec2 early = load; trace(9); r = @.x; }", "load", "early"},
    {"Callable", Stage::kCallable,
     RAYS "layout(location = 0) callableDataInEXT vec2 d; void main() { d.x @ d.y; }", "+=", "-="},
    {"HitAttribute", Stage::kClosestHit,
     RAYS "layout(location = 0) rayPayloadInEXT float o; hitAttributeEXT vec2 w; void main() { o = "
          "w.@; }",
     "x", "y"},
    {"ShaderRecord", Stage::kMiss,
     RAYS "layout(location = 0) rayPayloadInEXT float o; layout(shaderRecordEXT) buffer R { vec2 "
          "w; }; void main() { o = w.@; }",
     "x", "y"},
    {"Ignore", Stage::kAnyHit, RAYS "void main() { if (gl_HitTEXT > 0.5) @; }",
     "ignoreIntersectionEXT", "terminateRayEXT"},
    {"ReportedAttribute", Stage::kIntersection,
     RAYS "hitAttributeEXT float w; void main() { w = @; reportIntersectionEXT(1, 0); }", "1", "2"},
    {"RayQuery", Stage::kFragment,
     "#extension GL_EXT_ray_query : require\nlayout(binding = 0) uniform accelerationStructureEXT "
     "scene;" PIXEL
     "void main() { rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 255, vec3(v, 0), 0, vec3(1), "
     "9); while (rayQueryProceedEXT(q)) {} o = rayQueryGetIntersectionTEXT(q, @); }",
     "true", "false"},
    {"Offset", Stage::kFragment, PIXEL "void main() { o = interpolateAtOffset(v, v.@).x; }", "xy",
     "yx"},
    {"Centroid", Stage::kFragment, PIXEL "void main() { o = @(v).x; }", "interpolateAtCentroid",
     ""},
    {"Residency", Stage::kFragment,
     "#extension GL_ARB_sparse_texture2 : require\nlayout(binding = 0) uniform sampler2D s;" PIXEL
     "void main() { vec4 t; bool there = sparseTexelsResidentARB(sparseTextureARB(s, v, t)); o = @ "
     "? t.y : 0; }",
     "there", "true"},
    {"UnusedReadOutsideAnArray", Stage::kFragment,
     PIXEL "layout(binding = 0) uniform U { int i; vec4 a[4]; }; void main() { o = 0; @ }",
     "if (uint(i) < 4) o = a[i].x;", "float x = a[i].x; if (uint(i) < 4) o = x;"},
    {"UnusedReadPastABuffer", Stage::kFragment,
     PIXEL "layout(binding = 0) uniform U { uint i; }; layout(binding = 1) readonly buffer B { "
           "float a[]; }; void main() { o = 0; @ }",
     "if (i < a.length()) o = a[i];", "float x = a[i]; if (i < a.length()) o = x;"},
};

class Stages : public testing::TestWithParam<Twins> {};

TEST_P(Stages, AreToldApartAndAgreeWithThemselves) {
  const auto compile = [](const char* replacement) {
    std::string text = std::string("#version 460\n") + GetParam().text;
    return test::CompileGlsl(text.replace(text.find('@'), 1, replacement), GetParam().stage);
  };
  const test::Words first = compile(GetParam().first);
  const Options options{.invocations = 256};
  EXPECT_THAT(Compare(first, test::SpirvOpt(first), options), IsSame());
  EXPECT_THAT(Compare(first, compile(GetParam().second), options), IsDifferent());
}
INSTANTIATE_TEST_SUITE_P(Verify, Stages, testing::ValuesIn(kTwins),
                         [](const auto& twins) { return twins.param.name; });

}  // namespace
}  // namespace spvfold::verify
