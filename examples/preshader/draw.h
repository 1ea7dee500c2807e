// The Vulkan that any program needs to draw a triangle. Nothing here knows about preshaders.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { kSide = 64, kPictureBytes = kSide * kSide * 4, kMaxBlocks = 2 };

typedef struct Bytes {
  const void* data;
  size_t size;
} Bytes;

// A uniform buffer of set 0.
typedef struct Block {
  uint32_t binding;
  Bytes bytes;
} Block;

// Exits if Vulkan fails. The push constants may be empty.
void Draw(Bytes vertex, Bytes fragment, const Block* blocks, uint32_t block_count, Bytes pushed,
          uint8_t* rgba);
