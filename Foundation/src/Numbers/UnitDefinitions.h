#pragma once

#include <carob/Foundation/Measurement.h>

#include <array>
#include <span>

namespace carob::detail {

/// Text that is stored inline.
template <std::size_t Capacity> class FixedCapacityText {
public:
    consteval explicit FixedCapacityText(std::string_view text)
        : size_(static_cast<std::uint8_t>(text.size())) {
        text.copy(bytes_.data(), text.size());
    }

    [[nodiscard]] constexpr std::string_view view() const noexcept { return {bytes_.data(), size_}; }

private:
    std::array<char, Capacity> bytes_{};
    std::uint8_t size_;
};

/// A predefined unit.
struct UnitDefinition {
    template <UnitEnumeration Enumeration>
    consteval UnitDefinition(Enumeration unit, const char* unitSymbol, const char* unitIdentifier,
                             UnitConverter unitConverter)
        : code(static_cast<std::uint16_t>(unit)), symbol(unitSymbol), identifier(unitIdentifier),
          converter(unitConverter) {}

    std::uint16_t code;

    // Arrays instead of pointers, so that the table needs no relocations at start-up.
    FixedCapacityText<11> symbol;
    FixedCapacityText<28> identifier; ///< In CLDR's syntax. ICU does not know all of them.
    UnitConverter converter;
};

[[nodiscard]] std::span<const UnitDefinition> getUnitDefinitions() noexcept;
[[nodiscard]] std::span<const UnitDefinition> getUnitDefinitions(Dimension dimension);

} // namespace carob::detail
