// What a generated shader needs to be of one stage.
#pragma once

#include "support/spirv.h"

namespace spvfold::test {

// The texts may use `trace`, an int, and DIGEST, a vec4.
struct StageText {
  const char* name;    // As glslang's file extension.
  const char* head;    // Extensions, the interface, and the macro SLICE.
  const char* effect;  // A statement that may stand anywhere, with $I for an int. May be empty.
  const char* start;   // Of main.
  const char* finish;
};

// For any stage but compute.
const StageText& TextOf(Stage stage);

}  // namespace spvfold::test
