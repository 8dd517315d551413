#pragma once

/// \file
/// The type of every parameter that selects a locale.

#include <carob/Runtime/Export.h>

#include <string_view>
#include <type_traits>

namespace carob {

class Locale;

/// A locale as an argument: a Locale, or an identifier such as "de_DE", "zh-Hant" or "en@calendar=hebrew".
/// The default is the empty identifier, which selects the root locale.
///
/// Ownership: like `std::string_view`, it refers to its argument, so do not store it.
class CAROB_EXPORT LocaleIdentifier {
public:
    constexpr LocaleIdentifier() noexcept = default;

    /// Refers to the identifier of `locale`.
    LocaleIdentifier(const Locale& locale) noexcept;

    /// Refers to the text `identifier`.
    template <class Text>
        requires std::is_convertible_v<const Text&, std::string_view>
    constexpr LocaleIdentifier(const Text& identifier) : identifier_(identifier) {}

    /// Whether the identifier is empty.
    [[nodiscard]] constexpr bool empty() const noexcept { return identifier_.empty(); }

    /// Returns the identifier.
    constexpr operator std::string_view() const noexcept { return identifier_; }

private:
    std::string_view identifier_;
};

} // namespace carob
