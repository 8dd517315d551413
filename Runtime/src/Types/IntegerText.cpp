#include <carob/Runtime/detail/IntegerText.h>

namespace carob::detail {

constinit const std::array<char, 4 * 1001> digitGroups = [] {
    std::array<char, 4 * 1001> table{};
    for (std::size_t group = 0; group < 1000; ++group) {
        char* entry = table.data() + 4 * group;
        entry[0] = static_cast<char>('0' + group / 100);
        entry[1] = static_cast<char>('0' + group / 10 % 10);
        entry[2] = static_cast<char>('0' + group % 10);
    }
    return table;
}();

char* formatLargeInteger(char* out, std::uint64_t value) noexcept {
    out = formatInteger(out, value / 1'000'000'000);
    const auto lowDigits = static_cast<std::uint32_t>(value % 1'000'000'000);
    out = formatDigitGroup(out, lowDigits / 1'000'000);
    out = formatDigitGroup(out, lowDigits / 1000 % 1000);
    return formatDigitGroup(out, lowDigits % 1000);
}

} // namespace carob::detail
