#include <carob/Foundation/Date.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/RealText.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

namespace carob {
namespace {

constexpr std::int64_t secondsPerDay = 86'400;

// The calendar repeats every 400 years, which extends the 16-bit years of <chrono> to any year.
constexpr std::int64_t yearsPerCycle = 400;
constexpr std::int64_t daysPerCycle = 146'097;

/// Whether the year has at most nine digits.
bool hasISO8601Form(double referenceSeconds) noexcept {
    return std::abs(referenceSeconds) < 3.15e16;
}

std::int64_t floorDivide(std::int64_t value, std::int64_t divisor) noexcept {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

std::string_view trimTrailingZeros(std::string_view digits) noexcept {
    return digits.substr(0, digits.find_last_not_of('0') + 1);
}

/// Returns the digits of 1 - 0.`fraction`. The last digit of `fraction` is not zero.
std::string complementFraction(std::string_view fraction) {
    std::string digits(fraction);
    for (char& digit : digits)
        digit = static_cast<char>('9' - (digit - '0'));
    ++digits.back();
    return digits;
}

struct TextualTime {
    std::int64_t unixSeconds;
    std::string_view fraction; ///< The digits, with no trailing zero.
};

class ISO8601Reader {
public:
    explicit ISO8601Reader(std::string_view text) : text_(text) {}

    TextualTime read() {
        TextualTime time{readDays() * secondsPerDay, {}};
        if (consumeAny("Tt ")) {
            readTime(time);
            time.unixSeconds -= readZone();
        }
        if (offset_ != text_.size())
            throwSyntaxError("unexpected text");
        return time;
    }

private:
    [[noreturn]] void throwSyntaxError(std::string_view message) const {
        throw Error(ErrorCode::syntax, std::format("not an ISO 8601 date: {}", message), {.offset = offset_});
    }

    [[noreturn]] void throwMissingDigits(const char* name, std::size_t width) const {
        throwSyntaxError(std::format("expected {} digits for the {}", width, name));
    }
    [[noreturn]] void throwFieldOutOfRange(const char* name, int value) const {
        throwSyntaxError(std::format("there is no {} {}", name, value));
    }

    bool consumeAny(std::string_view characters) {
        const bool isPresent = offset_ < text_.size() && std::ranges::count(characters, text_[offset_]) != 0;
        offset_ += isPresent ? 1 : 0;
        return isPresent;
    }

    [[nodiscard]] std::string_view digits() const { return detail::getDigitsAt(text_, offset_); }

    int readField(const char* name, std::size_t width, int minValue, int maxValue) {
        int value = 0;
        for (std::size_t index = offset_; index < offset_ + width; ++index) {
            if (index == text_.size() || !detail::isASCIIDigit(text_[index])) [[unlikely]]
                throwMissingDigits(name, width);
            value = value * 10 + (text_[index] - '0');
        }
        if (value < minValue || value > maxValue) [[unlikely]]
            throwFieldOutOfRange(name, value);
        offset_ += width;
        return value;
    }

    std::int64_t readDays() {
        using namespace std::chrono;
        const bool isNegative = text_.starts_with('-');
        const std::size_t width = consumeAny("+-") ? std::clamp<std::size_t>(digits().size(), 4, 9) : 4;
        const std::int64_t fullYear =
            std::int64_t{readField("year", width, 0, INT32_MAX)} * (isNegative ? -1 : 1);
        const bool isSeparated = consumeAny("-");
        const year_month yearAndMonth =
            year(static_cast<int>(fullYear % yearsPerCycle)) / readField("month", 2, 1, 12);
        if (isSeparated && !consumeAny("-"))
            throwSyntaxError("expected '-' before the day");
        const int dayOfMonth =
            readField("day", 2, 1, static_cast<int>(unsigned{(yearAndMonth / last).day()}));
        return sys_days(yearAndMonth / dayOfMonth).time_since_epoch().count() +
               fullYear / yearsPerCycle * daysPerCycle;
    }

    void readTime(TextualTime& time) {
        const int hour = readField("hour", 2, 0, 24);
        const bool isSeparated = consumeAny(":");
        const int minute = readField("minute", 2, 0, 59);
        int second = 0;
        if (isSeparated ? consumeAny(":") : !digits().empty()) {
            second = readField("second", 2, 0, 60); // A leap second counts as the next.
            if (consumeAny(".,")) {
                if (digits().empty())
                    throwSyntaxError("expected digits for the fraction");
                time.fraction = trimTrailingZeros(digits());
                offset_ += digits().size();
            }
        }
        if (hour == 24 && (minute != 0 || second != 0 || !time.fraction.empty()))
            throwSyntaxError("the day ends at 24:00");
        time.unixSeconds += hour * 3600 + minute * 60 + second;
    }

    /// Seconds east of UTC.
    int readZone() {
        const bool isSpaced = consumeAny(" "); // As Cocoa describes a date.
        if (consumeAny("Zz"))
            return 0;
        const int sign = consumeAny("+") ? 1 : consumeAny("-") ? -1 : 0;
        if (sign == 0 && isSpaced)
            throwSyntaxError("expected a zone");
        if (sign == 0)
            return 0;
        const int hours = readField("zone hour", 2, 0, 23);
        const int minutes = consumeAny(":") || !digits().empty() ? readField("zone minute", 2, 0, 59) : 0;
        return sign * (hours * 3600 + minutes * 60);
    }

    std::string_view text_;
    std::size_t offset_ = 0;
};

void appendTextualTime(std::string& text, TextualTime time) {
    using namespace std::chrono;
    const std::int64_t dayCount = floorDivide(time.unixSeconds, secondsPerDay);
    const std::int64_t second = (time.unixSeconds % secondsPerDay + secondsPerDay) % secondsPerDay;
    const year_month_day date{sys_days(days(dayCount % daysPerCycle))};
    const std::int64_t fullYear = int{date.year()} + dayCount / daysPerCycle * yearsPerCycle;
    char buffer[] = "YYYY-MM-DDThh:mm:ss";
    const auto writePair = [&](std::size_t offset, std::int64_t value) {
        const auto pair = static_cast<unsigned>(value);
        buffer[offset] = static_cast<char>('0' + pair / 10);
        buffer[offset + 1] = static_cast<char>('0' + pair % 10);
    };
    writePair(5, unsigned{date.month()});
    writePair(8, unsigned{date.day()});
    writePair(11, second / 3600);
    writePair(14, second / 60 % 60);
    writePair(17, second % 60);
    const std::string_view fields(buffer, sizeof buffer - 1);
    if (fullYear >= 0 && fullYear <= 9999) {
        writePair(0, fullYear / 100);
        writePair(2, fullYear % 100);
        text += fields;
    } else {
        text.append(std::format("{:+07}", fullYear)).append(fields.substr(4));
    }
    if (!time.fraction.empty())
        text.append(".").append(time.fraction);
    text += 'Z';
}

} // namespace

// A Date is converted by way of decimal text, so it is rounded only once and round-trips exactly.

Date Date::parseISO8601(std::string_view text) {
    const TextualTime time = ISO8601Reader(text).read();
    const std::int64_t integerSeconds = time.unixSeconds - referenceEpoch;
    auto seconds = static_cast<double>(integerSeconds);
    if (!time.fraction.empty()) {
        const std::string decimal = integerSeconds >= 0 ? std::format("{}.{}", integerSeconds, time.fraction)
                                                        : std::format("-{}.{}", -(integerSeconds + 1),
                                                                      complementFraction(time.fraction));
        if (std::from_chars(decimal.data(), decimal.data() + decimal.size(), seconds).ec != std::errc())
            seconds = 0; // Nearer to the reference date than any other double.
    }
    return fromReferenceSeconds(seconds);
}

std::string Date::iso8601() const {
    const double seconds = referenceSeconds();
    if (!hasISO8601Form(seconds))
        throw Error(ErrorCode::unsupported, std::format("ISO 8601 cannot express {}", description()));
    std::string fraction;
    if (std::floor(seconds) != seconds) {
        char buffer[400];
        const std::string_view decimal(
            buffer, std::to_chars(buffer, std::end(buffer), seconds, std::chars_format::fixed).ptr);
        const std::string_view digits = decimal.substr(decimal.find('.') + 1);
        fraction = seconds < 0 ? complementFraction(digits) : std::string(digits);
    }
    std::string text;
    appendTextualTime(text, {static_cast<std::int64_t>(std::floor(seconds)) + referenceEpoch, fraction});
    return text;
}

std::string Date::description() const {
    return hasISO8601Form(referenceSeconds())
               ? iso8601()
               : detail::formatRealText(referenceSeconds()) + " seconds from 2001";
}

detail::UnixTime detail::parseUnixTime(std::string_view text) {
    const TextualTime time = ISO8601Reader(text).read();
    std::uint32_t nanoseconds = 0;
    for (std::size_t i = 0; i < 9; ++i)
        nanoseconds = nanoseconds * 10 +
                      (i < time.fraction.size() ? static_cast<std::uint32_t>(time.fraction[i] - '0') : 0);
    return {time.unixSeconds, nanoseconds};
}

void detail::appendISO8601(std::string& text, UnixTime time) {
    if (!hasISO8601Form(static_cast<double>(time.seconds) - Date::referenceEpoch))
        throw Error(ErrorCode::unsupported,
                    std::format("ISO 8601 cannot express {} seconds from 1970", time.seconds));
    const std::string fraction =
        time.nanoseconds == 0 ? std::string() : std::format("{:09}", time.nanoseconds);
    appendTextualTime(text, {time.seconds, trimTrailingZeros(fraction)});
}

} // namespace carob
