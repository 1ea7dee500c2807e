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
  Arena& operator=(Arena other) noexcept {
    swap(other);
    return *this;
  }
  ~Arena() { std::allocator<T>().deallocate(data_, capacity_); }

  size_t size() const { return size_; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  std::span<const T> view() const { return {data_, size_}; }

  // Adds elements for the caller to fill, and gives the first.
  T* Extend(size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      reserve(std::max(2 * capacity_, size_ + count));
    size_ += count;
    return data_ + size_ - count;
  }
  void push_back(T value) { *Extend(1) = value; }
  // The values must not be this arena's own.
  void Append(std::span<const T> values) {
    std::copy(values.begin(), values.end(), Extend(values.size()));
  }
  void Truncate(size_t size) { size_ = size; }

  [[gnu::noinline]] void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    T* const data = std::allocator<T>().allocate(capacity);
    if (size_ != 0) std::memcpy(data, data_, size_ * sizeof(T));
    std::allocator<T>().deallocate(std::exchange(data_, data), std::exchange(capacity_, capacity));
  }

 private:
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
