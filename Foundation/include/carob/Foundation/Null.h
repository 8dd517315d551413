#pragma once

/// \file
/// The object that stands for no value.

#include <carob/Foundation/detail/Hashing.h>
#include <carob/Foundation/detail/Immediate.h>

#include <iosfwd>
#include <string>

namespace carob {

/// The object that stands for "no value" where nil is not allowed, as in a collection. JSON's `null` reads as
/// one.
class CAROB_EXPORT Null : public detail::ImmutableHandle<detail::nullWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    Null() noexcept = default;

    [[nodiscard]] std::string description() const { return "null"; }
    [[nodiscard]] std::size_t hash() const noexcept { return detail::hashWord(word()); }
    friend bool operator==(const Null&, const Null&) noexcept { return true; }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static Null from(const Id& object);
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Null& null);

} // namespace carob

template <> struct std::hash<carob::Null> {
    std::size_t operator()(const carob::Null& null) const noexcept { return null.hash(); }
};
