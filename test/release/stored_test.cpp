// What the release saved still loads and runs.

#include <gtest/gtest.h>

#include "spvfold/spvfold.h"

namespace spvfold {
namespace {

// Version 1, of `b * sqrt(a) + float(n / 3)`. The block at 1.2 holds `a` and `n`, and the push
// constants `b`.
// clang-format off
constexpr uint32_t kSaved[] = {
    119734787, 65536, 0, 48, 0, 131089, 1, 393227, 1, 1280527431, 1685353262, 808793134, 0, 196622,
    0, 1, 327695, 5, 2, 1852399981, 0, 393232, 2, 17, 1, 1, 1, 393220, 1180061779, 1598311503,
    1936028272, 1701077352, 3219570, 262149, 36, 1970496882, 29804, 262149, 8, 1752397136, 0,
    262149, 16, 1852138323, 101, 262215, 46, 6, 4, 196679, 43, 3, 327752, 43, 0, 35, 0, 262215, 36,
    34, 0, 262215, 36, 33, 0, 262215, 44, 6, 16, 196679, 41, 2, 327752, 41, 0, 35, 0, 262215, 45, 6,
    16, 196679, 42, 2, 327752, 42, 0, 35, 0, 262215, 16, 34, 1, 262215, 16, 33, 2, 131091, 3,
    196641, 4, 3, 262165, 10, 32, 0, 262176, 6, 9, 10, 262167, 47, 10, 4, 262187, 10, 22, 1, 262172,
    44, 47, 22, 196638, 41, 44, 262176, 38, 9, 41, 262203, 38, 8, 9, 262187, 10, 9, 0, 196630, 12,
    32, 262176, 14, 2, 10, 262172, 45, 47, 22, 196638, 42, 45, 262176, 39, 2, 42, 262203, 39, 16, 2,
    131092, 24, 262187, 10, 26, 2147483648, 196650, 24, 28, 262187, 10, 31, 3, 262172, 46, 10, 22,
    196638, 43, 46, 262176, 40, 2, 43, 262203, 40, 36, 2, 327734, 3, 2, 0, 4, 131320, 5, 458817, 6,
    7, 8, 9, 9, 9, 262205, 10, 11, 7, 262268, 12, 13, 11, 458817, 14, 15, 16, 9, 9, 9, 262205, 10,
    17, 15, 262268, 12, 18, 17, 393228, 12, 19, 1, 31, 18, 327813, 12, 20, 13, 19, 458817, 14, 21,
    16, 9, 9, 22, 262205, 10, 23, 21, 327850, 24, 25, 23, 26, 327847, 24, 27, 25, 28, 327846, 24,
    29, 27, 28, 393385, 10, 30, 29, 22, 31, 327815, 10, 32, 23, 30, 262255, 12, 33, 32, 327809, 12,
    34, 20, 33, 393281, 14, 35, 36, 9, 9, 262268, 10, 37, 34, 196670, 35, 37, 65789, 65592};
// clang-format on

TEST(Release, ASavedPreshaderRuns) {
  const Preshader preshader(kSaved);
  ASSERT_EQ(preshader.error(), "");
  EXPECT_EQ(preshader.binding().set, 0);
  EXPECT_EQ(preshader.binding().binding, 0);
  EXPECT_EQ(preshader.offset(), 0);
  EXPECT_FALSE(preshader.in_push_constants());
  const uint32_t scene[4] = {0x4110'0000, 4};  // 9.0 and 4.
  const float pushed[4] = {0.5};
  std::vector<std::span<const std::byte>> sources;
  for (const PreshaderSource& source : preshader.sources()) {
    sources.emplace_back(source.push_constants ? std::as_bytes(std::span(pushed))
                                               : std::as_bytes(std::span(scene)));
  }
  float result[1] = {};
  ASSERT_TRUE(preshader.Run(sources, std::as_writable_bytes(std::span(result))));
  EXPECT_EQ(result[0], 2.5);
}

}  // namespace
}  // namespace spvfold
