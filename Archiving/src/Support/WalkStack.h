#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace carob::detail {

/// The stack of open containers in an iterative traversal. It allocates only beyond `InlineCount` elements. A
/// push invalidates references to elements.
template <class T, std::size_t InlineCount = 8> class WalkStack {
public:
    WalkStack() noexcept {} // NOLINT(modernize-use-equals-default): that could clear the storage.
    WalkStack(const WalkStack&) = delete;
    WalkStack& operator=(const WalkStack&) = delete;
    ~WalkStack() { release(); }

    template <class... Arguments> [[gnu::always_inline]] T& push(Arguments&&... arguments) {
        if (end_ == limit_) [[unlikely]]
            grow();
        T* const element = ::new (static_cast<void*>(end_)) T{std::forward<Arguments>(arguments)...};
        end_ = element + 1;
        return *element;
    }

    [[gnu::always_inline]] void pop() noexcept { (--end_)->~T(); }

    void truncate(std::size_t count) noexcept {
        while (size() > count)
            pop();
    }

    [[nodiscard]] T& top() const noexcept { return end_[-1]; }
    [[nodiscard]] T* begin() const noexcept { return begin_; }
    [[nodiscard]] T* end() const noexcept { return end_; }
    [[nodiscard]] bool empty() const noexcept { return begin_ == end_; }
    [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(end_ - begin_); }

private:
    [[gnu::noinline]] void grow() {
        const std::size_t count = size();
        T* const block = std::allocator<T>().allocate(2 * count);
        std::uninitialized_move(begin_, end_, block);
        release();
        begin_ = block;
        end_ = block + count;
        limit_ = block + 2 * count;
    }

    void release() noexcept {
        std::destroy(begin_, end_);
        if (const auto capacity = static_cast<std::size_t>(limit_ - begin_); capacity != InlineCount)
            std::allocator<T>().deallocate(begin_, capacity);
    }

    alignas(T) std::byte storage_[InlineCount * sizeof(T)];
    T* begin_ = reinterpret_cast<T*>(storage_);
    T* end_ = begin_;
    T* limit_ = begin_ + InlineCount;
};

} // namespace carob::detail
