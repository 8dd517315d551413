#pragma once

/// \file
/// 128-bit identifiers.

#include <carob/Foundation/detail/Immediate.h>

#include <array>
#include <compare>
#include <iosfwd>
#include <string>

namespace carob {

/// A 128-bit identifier. The default value is all zeros. Threads: safe from any.
class CAROB_EXPORT UUID : public detail::ImmutableHandle<detail::emptyUUIDWord> {
public:
    using Bytes = std::array<std::uint8_t, 16>;

    using ImmutableHandle::ImmutableHandle;
    UUID() noexcept = default;
    explicit UUID(const Bytes& bytes);

    /// A version 4 identifier, from the system's secure generator.
    [[nodiscard]] static UUID random();

    /// Reads the 8-4-4-4-12 form, in either case. Errors: syntax, with the offset.
    [[nodiscard]] static UUID parse(std::string_view text);

    [[nodiscard]] Bytes bytes() const noexcept;

    /// The 8-4-4-4-12 form, in upper case as Cocoa writes it.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;
    friend bool operator==(const UUID& a, const UUID& b) noexcept { return a.bytes() == b.bytes(); }
    friend std::strong_ordering operator<=>(const UUID& a, const UUID& b) noexcept {
        return a.bytes() <=> b.bytes();
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static UUID from(const Id& object);
};

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const UUID& uuid);

} // namespace carob

template <> struct std::hash<carob::UUID> {
    std::size_t operator()(const carob::UUID& uuid) const noexcept { return uuid.hash(); }
};
