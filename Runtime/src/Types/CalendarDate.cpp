// The text form of `std::chrono::year_month_day`.

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/StandardTypes.h>

#include <charconv>
#include <chrono>
#include <cstdlib>
#include <format>

namespace carob::detail {

namespace {

constexpr std::string_view invalidDateSuffix = " (invalid)";

} // namespace

std::string formatCalendarDate(CalendarDate date) {
    using namespace std::chrono;
    const bool isZero = date.year == 0 && date.month == 0 && date.day == 0;
    const bool exists = year_month_day(year(date.year), month(date.month), day(date.day)).ok();
    // ISO 8601 gives a sign to the years outside 0 to 9999.
    const std::string_view sign = date.year < 0 ? "-" : date.year > 9999 ? "+" : "";
    return std::format("{}{:04}-{:02}-{:02}{}", sign, std::abs(date.year), date.month, date.day,
                       exists || isZero ? "" : invalidDateSuffix);
}

CalendarDate parseCalendarDate(std::string_view text) {
    std::string_view remaining = text.substr(text.starts_with('+') ? 1 : 0);
    const auto parseField = [&]<class T>(T value) {
        const char* end = std::from_chars(remaining.data(), remaining.data() + remaining.size(), value).ptr;
        remaining.remove_prefix(
            std::min(static_cast<std::size_t>(end - remaining.data()) + 1, remaining.size()));
        return value;
    };
    const CalendarDate date{parseField(std::int16_t{}), parseField(std::uint8_t{}),
                            parseField(std::uint8_t{})};
    // Formatting the fields again checks the separators, the digit counts and the date itself.
    const std::string canonical = formatCalendarDate(date);
    if (canonical == text)
        return date;
    if (canonical == std::string(text).append(invalidDateSuffix))
        throw Error(ErrorCode::typeMismatch, std::format("the date {} does not exist", text));
    throw Error(ErrorCode::typeMismatch,
                std::format("expected a date such as \"2024-02-29\", found {:?}", text.substr(0, 48)));
}

} // namespace carob::detail
