#pragma once

/// \file
/// The one-word base of every reference and value.

#include <carob/Runtime/Instance.h>

#include <utility>

namespace carob {

namespace detail {

/// Zero for nil; the address of an Instance; or, with any of the low three bits set, an immediate: a small
/// value held in the word itself. Foundation gives immediates their meaning.
using Word = std::uintptr_t;
inline constexpr Word tagMask = 7;

constexpr bool isImmediate(Word word) noexcept {
    return (word & tagMask) != 0;
}
constexpr bool isInstance(Word word) noexcept {
    return word != 0 && !isImmediate(word);
}
inline Instance* toInstance(Word word) noexcept {
    return reinterpret_cast<Instance*>(word); // NOLINT(performance-no-int-to-ptr)
}
inline Word toWord(const Instance* instance) noexcept {
    return reinterpret_cast<Word>(instance);
}

/// Selects the constructor that adopts a reference instead of retaining.
struct Adopt {};

} // namespace detail

/// One word that owns a reference: the base of Id, Ref and Foundation's values.
///
/// Threads: like `std::shared_ptr`. Separate handles to one object may be used from any threads.
class CAROB_EXPORT Handle {
public:
    /// Returns the representation. Two handles refer to the same object if and only if their words are equal.
    [[nodiscard]] constexpr detail::Word word() const noexcept { return word_; }

protected:
    constexpr Handle() noexcept = default;
    constexpr Handle(detail::Adopt, detail::Word word) noexcept : word_(word) {}
    explicit Handle(detail::Word word) noexcept : word_(word) {
        if (detail::isInstance(word_))
            detail::Header::retain(*detail::toInstance(word_));
    }
    Handle(const Handle& other) noexcept : Handle(other.word_) {}
    Handle(Handle&& other) noexcept : word_(other.exchangeWord(0)) {}
    Handle& operator=(const Handle& other) noexcept { return *this = Handle(other); }
    Handle& operator=(Handle&& other) noexcept {
        const Handle previous(detail::Adopt{}, exchangeWord(other.exchangeWord(0)));
        return *this;
    }
    ~Handle() {
        if (detail::isInstance(word_))
            detail::Header::release(*detail::toInstance(word_));
    }

    /// Replaces the word, with no retain or release.
    detail::Word exchangeWord(detail::Word word) noexcept { return std::exchange(word_, word); }

private:
    detail::Word word_ = 0;
};

} // namespace carob
