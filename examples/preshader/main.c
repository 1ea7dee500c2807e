#include <stdio.h>
#include <stdlib.h>

#include "draw.h"
#include "plain.frag.spv.h"
#include "plain.vert.spv.h"
#include "push.frag.spv.h"
#include "push.vert.pre.h"
#include "push.vert.spv.h"
#include "wave.frag.spv.h"
#include "wave.vert.pre.h"
#include "wave.vert.spv.h"

// As the shaders declare it. Matrices are given column by column.
typedef struct Scene {
  float projection[16], view[16], model[16], tint[4], time;
} Scene;

static int Differs(const char* form, unsigned size, const uint8_t* plain, const uint8_t* split) {
  int covered = 0, largest = 0;
  for (int i = 0; i < kPictureBytes; ++i) {
    covered += i % 4 == 3 && plain[i] != 0;
    if (abs(plain[i] - split[i]) > largest) largest = abs(plain[i] - split[i]);
  }
  printf("%u bytes from the preshader %s; %d pixels drawn; the largest difference is %d of 255\n",
         size, form, covered, largest);
  return size == 0 || covered == 0 || largest > 1;
}

int main(void) {
  const Scene scene = {.projection = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1, -1, 0, 0, -0.5F, 0},
                       .view = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -2, 1},
                       .model = {1, 0, 0.25F, 0, 0, 1, 0, 0, -0.25F, 0, 1, 0, 0.125F, 0.125F, 0, 1},
                       .tint = {1, 0.75F, 0.5F, 0.25F},
                       .time = 0.7F};

  static uint8_t plain[kPictureBytes], split[kPictureBytes];
  Block blocks[] = {{0, {&scene, sizeof scene}}, {0}};
  Draw((Bytes){plain_vert_spv, sizeof plain_vert_spv},
       (Bytes){plain_frag_spv, sizeof plain_frag_spv}, blocks, 1, (Bytes){0}, plain);

  // Whenever the scene changes: compute the results, and push them after any other push constants.
  unsigned char pushed[push_vert_pre_OFFSET + push_vert_pre_SIZE];
  push_vert_pre_run(&scene, pushed + push_vert_pre_OFFSET);
  Draw((Bytes){push_vert_spv, sizeof push_vert_spv}, (Bytes){push_frag_spv, sizeof push_frag_spv},
       blocks, 1, (Bytes){pushed, sizeof pushed}, split);
  const int differs = Differs("in push constants", push_vert_pre_SIZE, plain, split);

  // Or upload them as one more uniform block.
  unsigned char computed[wave_vert_pre_SIZE];
  wave_vert_pre_run(&scene, computed);
  blocks[1] = (Block){wave_vert_pre_BINDING, {computed, sizeof computed}};
  Draw((Bytes){wave_vert_spv, sizeof wave_vert_spv}, (Bytes){wave_frag_spv, sizeof wave_frag_spv},
       blocks, 2, (Bytes){0}, split);
  return Differs("in a block", wave_vert_pre_SIZE, plain, split) || differs;
}
