#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace spvfold {

// A growing array of plain values. Unlike std::vector it can grow by several elements with one
// check and without clearing them, which is most of the cost of making or writing an instruction.
template <typename T>
class Arena {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Arena() = default;
  Arena(const Arena& other) {
    reserve(other.capacity_);
    Append(other.view());
  }
  Arena(Arena&& other) noexcept { swap(other); }
  // It keeps its memory if that is enough.
  Arena& operator=(const Arena& other) {
    if (this == &other) return *this;
    clear();
    reserve(other.capacity_);
    Append(other.view());
    return *this;
  }
  Arena& operator=(Arena&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Arena() { std::allocator<T>().deallocate(data_, capacity_); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }
  std::span<const T> view() const { return {data_, size_}; }

  // Adds elements for the caller to fill, and gives the first.
  T* Extend(size_t count) {
    const size_t size = size_;
    if (size + count > capacity_) [[unlikely]]
      Grow(count);
    size_ = size + count;
    return data_ + size;
  }
  void push_back(T value) { *Extend(1) = value; }
  void pop_back() { --size_; }
  // The values must not be this arena's own.
  void Append(std::span<const T> values) {
    T* const next = Extend(values.size());
    // Most lists are so short that calling memcpy would cost more than the copy.
    if (values.size() > 2) {
      std::memcpy(next, values.data(), values.size_bytes());
    } else if (!values.empty()) {
      next[0] = values.front();
      next[values.size() - 1] = values.back();
    }
  }
  void Truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  [[gnu::noinline]] void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    T* const data = std::allocator<T>().allocate(capacity);
    if (size_ != 0) std::memcpy(data, data_, size_ * kItemBytes);
    std::allocator<T>().deallocate(std::exchange(data_, data), std::exchange(capacity_, capacity));
  }

 private:
  // Each allocation costs as much as filling this many bytes.
  static constexpr size_t kFirstBytes = 512;
  static constexpr size_t kItemBytes =
      sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.

  [[gnu::noinline]] void Grow(size_t count) {
    reserve(std::max({2 * capacity_, size_ + count, kFirstBytes / kItemBytes}));
  }

  void swap(Arena& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace spvfold
