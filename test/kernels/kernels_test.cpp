#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <functional>
#include <random>

#include "kernels/path.h"
#include "kernels/table.h"

namespace spvfold::kernels {
namespace {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <typename T>
T Read(uint64_t lane) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(lane));
}

// The unused lanes are NaNs, which a kernel must not notice.
template <typename T>
Lanes RandomLanes(std::mt19937_64& random, int count) {
  Lanes lanes;
  lanes.fill(~uint64_t{0});
  for (int i = 0; i < count; ++i) {
    const auto everyday = static_cast<T>(static_cast<int>(random() % 19) - 9) / T{7};
    const auto any = static_cast<BitsOf<T>>(random());
    lanes[i] = random() % 4 == 0 ? any : std::bit_cast<BitsOf<T>>(everyday);
  }
  return lanes;
}

template <typename T>
void ExpectLanes(bool done, const Lanes& out, const std::vector<T>& expected) {
  bool finite = true;
  for (const T x : expected) finite &= std::isfinite(x);
  ASSERT_EQ(done, finite);
  for (size_t i = 0; done && i < expected.size(); ++i) {
    ASSERT_EQ(out[i], std::bit_cast<BitsOf<T>>(expected[i])) << "lane " << i;
  }
}

template <typename T>
void CheckLanewise(LanewiseKernel kernel, const std::function<T(T, T)>& plain) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 1600; ++trial) {
    const int count = 1 + trial % 16;
    const Lanes a = RandomLanes<T>(random, count);
    const Lanes b = RandomLanes<T>(random, count);
    std::vector<T> expected(count);
    for (int i = 0; i < count; ++i) expected[i] = plain(Read<T>(a[i]), Read<T>(b[i]));
    Lanes out{};
    ASSERT_NO_FATAL_FAILURE(ExpectLanes(kernel(a, b, count, out), out, expected));
  }
}

template <typename T>
void CheckProduct(ProductKernel kernel) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 64 * 50; ++trial) {
    const int rows = 1 + trial % 4;
    const int inner = 1 + trial / 4 % 4;
    const int columns = 1 + trial / 16 % 4;
    const Lanes a = RandomLanes<T>(random, rows * inner);
    const Lanes b = RandomLanes<T>(random, inner * columns);
    std::vector<T> expected(rows * columns, -T{0});
    for (int i = 0; i < rows * columns; ++i) {
      for (int k = 0; k < inner; ++k) {
        expected[i] += Read<T>(a[k * rows + i % rows]) * Read<T>(b[i / rows * inner + k]);
      }
    }
    Lanes out{};
    ASSERT_NO_FATAL_FAILURE(ExpectLanes(kernel(a, b, rows, inner, columns, out), out, expected));
  }
}

template <typename T>
void CheckFloatKernels(const FloatKernels& kernels) {
  CheckLanewise<T>(kernels.add, std::plus<T>());
  CheckLanewise<T>(kernels.subtract, std::minus<T>());
  CheckLanewise<T>(kernels.multiply, std::multiplies<T>());
  CheckLanewise<T>(kernels.divide, std::divides<T>());
  CheckProduct<T>(kernels.product);
}

TEST(KernelsTest, EveryTargetGivesTheBitsOfScalarArithmetic) {
  if (SupportedTables().empty()) GTEST_SKIP() << "this CPU has no vector target";
  for (const Table* table : SupportedTables()) {
    SCOPED_TRACE(std::string(table->name));
    CheckFloatKernels<float>(table->f32);
    CheckFloatKernels<double>(table->f64);
    CheckLanewise<uint32_t>(table->i32.add, std::plus<>());
    CheckLanewise<uint32_t>(table->i32.subtract, std::minus<>());
    CheckLanewise<uint32_t>(table->i32.multiply, std::multiplies<>());
  }
}

std::string NameOfPath(std::string_view request) {
  const std::optional<Path> path = FindPath(request);
  if (!path) return "none";
  return path->table == nullptr ? "reference" : std::string(path->table->name);
}

TEST(PathTest, FindsEveryListedNameAndNoOther) {
  const std::vector<std::string> names = PathNames();
  EXPECT_EQ(names.at(0), "reference");
  for (const std::string& name : names) EXPECT_EQ(NameOfPath(name), name);
  EXPECT_EQ(NameOfPath("auto"), names[names.size() > 1 ? 1 : 0]);
  EXPECT_EQ(NameOfPath(""), "none");
  EXPECT_EQ(NameOfPath("abacus"), "none");
}

}  // namespace
}  // namespace spvfold::kernels
