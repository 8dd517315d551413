#pragma once

/// \file
/// Page-level advice to the kernel for large blocks of memory.

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

namespace carob::detail {

// These two functions are hints. If the system rejects one, pages are mapped on first access and stay
// mapped until they are freed.

/// Requests huge pages for a block from `malloc`.
void preferHugePages(void* block, std::size_t size) noexcept;

/// Releases the pages that lie entirely inside a range. Their contents are discarded.
void releasePages(void* start, std::size_t size) noexcept;

/// A zero-initialized array of integers. Pages of a large array that are never written use no memory.
template <class T> class ZeroedTable {
    static_assert(std::is_integral_v<T>);

public:
    explicit ZeroedTable(std::size_t count) : elements_(static_cast<T*>(std::calloc(count + 1, sizeof(T)))) {
        if (!elements_)
            throw std::bad_alloc();
    }

    T& operator[](std::size_t index) noexcept { return elements_.get()[index]; }

private:
    struct Free {
        void operator()(T* elements) const noexcept { std::free(elements); }
    };
    std::unique_ptr<T, Free> elements_;
};

} // namespace carob::detail
