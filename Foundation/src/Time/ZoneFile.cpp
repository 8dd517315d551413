#include "ZoneFile.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <format>
#include <optional>

namespace carob::detail {
namespace {

/// The day and local time at which an annual rule changes the offset.
struct AnnualChange {
    enum class Form : std::uint8_t { weekdayOfMonth, dayWithoutLeapDay, dayFromZero };

    Form form = Form::dayFromZero;
    int month = 0;
    int week = 0; ///< From 1; 5 is the last.
    int day = 0;
    std::int32_t secondOfDay = 7200;

    /// Returns the local time of the change in `year`, in seconds since 1970.
    [[nodiscard]] std::int64_t getLocalTime(std::chrono::year year) const {
        using std::chrono::sys_days;
        sys_days date = sys_days(year / 1 / 1) + std::chrono::days(day);
        if (form == Form::weekdayOfMonth) {
            const std::chrono::weekday weekday(static_cast<unsigned>(day));
            date = week == 5 ? sys_days(year / month / weekday[std::chrono::last])
                             : sys_days(year / month / weekday[static_cast<unsigned>(week)]);
        } else if (form == Form::dayWithoutLeapDay && !(year.is_leap() && day >= 60)) {
            date -= std::chrono::days(1);
        }
        return std::int64_t{date.time_since_epoch().count()} * 86'400 + secondOfDay;
    }
};

/// The POSIX `TZ` rule that applies after a file's last transition.
struct AnnualRule {
    std::int32_t standardOffset = 0;
    std::int32_t daylightOffset = 0;
    AnnualChange daylightStart = {};
    AnnualChange daylightEnd = {};
};

class ZoneFileParser {
public:
    explicit ZoneFileParser(std::string_view bytes) : bytes_(bytes) {}

    ZoneFile parse() {
        Header header = readHeader();
        if (!header.hasWideTimes)
            return readTransitions(header, 4);
        // Later versions repeat the data with 64-bit times, and then give the annual rule.
        readBytes(header.getBlockSize(4));
        header = readHeader();
        ZoneFile file = readTransitions(header, 8);
        expect('\n');
        const std::optional<AnnualRule> rule = readAnnualRule();
        expect('\n');
        if (rule)
            expandRule(*rule, file);
        return file;
    }

private:
    static constexpr std::int32_t maxOffset = 86'399;

    struct Header {
        bool hasWideTimes;
        std::size_t utcFlagCount, standardFlagCount, leapSecondCount, transitionCount, typeCount, nameSize;

        [[nodiscard]] std::size_t getBlockSize(std::size_t timeSize) const {
            return transitionCount * (timeSize + 1) + typeCount * 6 + nameSize +
                   leapSecondCount * (timeSize + 4) + standardFlagCount + utcFlagCount;
        }
    };

    [[noreturn]] void throwSyntaxError(std::string_view message) const {
        throw Error(ErrorCode::syntax, std::format("invalid time zone file: {}", message),
                    {.offset = offset_});
    }

    void requireBytes(std::size_t count) const {
        if (count > bytes_.size() - offset_)
            throwSyntaxError(std::format("expected {} more bytes, found {}", count, bytes_.size() - offset_));
    }

    std::string_view readBytes(std::size_t count) {
        requireBytes(count);
        offset_ += count;
        return bytes_.substr(offset_ - count, count);
    }

    std::uint64_t readUnsigned(std::size_t size) {
        std::uint64_t value = 0;
        for (const char byte : readBytes(size))
            value = value << 8U | static_cast<unsigned char>(byte);
        return value;
    }

    std::int64_t readSigned(std::size_t size) {
        const std::uint64_t bits = readUnsigned(size);
        return size == 4 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits);
    }

    Header readHeader() {
        if (readBytes(4) != "TZif")
            throwSyntaxError("expected the signature \"TZif\"");
        const bool hasWideTimes = readBytes(16).front() != '\0';
        return {hasWideTimes,    readUnsigned(4), readUnsigned(4), readUnsigned(4),
                readUnsigned(4), readUnsigned(4), readUnsigned(4)};
    }

    ZoneFile readTransitions(const Header& header, std::size_t timeSize) {
        if (header.typeCount == 0)
            throwSyntaxError("expected at least 1 local time type, found 0");
        if (header.leapSecondCount != 0)
            throwSyntaxError(std::format("expected no leap seconds, found {}", header.leapSecondCount));
        requireBytes(header.getBlockSize(timeSize));
        const std::size_t blockEnd = offset_ + header.getBlockSize(timeSize);

        std::vector<std::int64_t> times{INT64_MIN};
        for (std::size_t index = 0; index < header.transitionCount; ++index) {
            const std::int64_t time = readSigned(timeSize);
            if (time <= times.back())
                throwSyntaxError(std::format("expected a transition after {}, found {}", times.back(), time));
            times.push_back(time);
        }
        const std::string_view typeIndexes = readBytes(header.transitionCount);
        std::vector<ZoneTransition> types;
        for (std::size_t index = 0; index < header.typeCount; ++index) {
            const std::int64_t offset = readSigned(4);
            if (std::abs(offset) > maxOffset)
                throwSyntaxError(std::format("expected an offset under one day, found {} seconds", offset));
            types.push_back({0, static_cast<std::int32_t>(offset), readBytes(2).front() != '\0'});
        }

        ZoneFile file;
        for (std::size_t index = 0; index < times.size(); ++index) {
            const std::size_t type = index == 0 ? 0 : static_cast<unsigned char>(typeIndexes[index - 1]);
            if (type >= types.size())
                throwSyntaxError(std::format("type {} is out of range (type count {})", type, types.size()));
            file.transitions.push_back({times[index], types[type].offset, types[type].isDaylightSaving});
        }
        offset_ = blockEnd;
        return file;
    }

    [[nodiscard]] char peek() const { return offset_ < bytes_.size() ? bytes_[offset_] : '\0'; }

    bool consume(char expected) {
        const bool isPresent = peek() == expected;
        offset_ += isPresent ? 1 : 0;
        return isPresent;
    }

    void expect(char expected) {
        if (!consume(expected))
            throwSyntaxError(std::format("expected {:?}, found {:?}", expected, peek()));
    }

    int readNumber(int min, int max) {
        const std::string_view digits = getDigitsAt(bytes_, offset_);
        int value = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc() ||
            value < min || value > max)
            throwSyntaxError(std::format("expected a number from {} to {}, found \"{}\"", min, max, digits));
        offset_ += digits.size();
        return value;
    }

    /// Reads `[+-]hours[:minutes[:seconds]]`, and returns the seconds.
    std::int32_t readDuration(int maxHours) {
        const bool isNegative = !consume('+') && consume('-');
        int seconds = readNumber(0, maxHours) * 3600;
        for (const int unit : {60, 1})
            if (consume(':'))
                seconds += readNumber(0, 59) * unit;
        return isNegative ? -seconds : seconds;
    }

    void skipAbbreviation() {
        const bool isQuoted = consume('<');
        while (isASCIILetter(peek()) ||
               (isQuoted && (isASCIIDigit(peek()) || peek() == '+' || peek() == '-')))
            ++offset_;
        if (isQuoted)
            expect('>');
    }

    AnnualChange readAnnualChange() {
        expect(',');
        AnnualChange change;
        if (consume('M')) {
            change.form = AnnualChange::Form::weekdayOfMonth;
            change.month = readNumber(1, 12);
            expect('.');
            change.week = readNumber(1, 5);
            expect('.');
            change.day = readNumber(0, 6);
        } else if (consume('J')) {
            change.form = AnnualChange::Form::dayWithoutLeapDay;
            change.day = readNumber(1, 365);
        } else {
            change.day = readNumber(0, 365);
        }
        if (consume('/'))
            change.secondOfDay = readDuration(167);
        return change;
    }

    /// Returns nothing if the offset of the last transition applies for ever.
    std::optional<AnnualRule> readAnnualRule() {
        if (peek() == '\n')
            return std::nullopt;
        skipAbbreviation();
        AnnualRule rule{.standardOffset = -readDuration(22)}; // POSIX offsets count westward.
        if (peek() == '\n')
            return std::nullopt;
        skipAbbreviation();
        rule.daylightOffset = peek() == ',' ? rule.standardOffset + 3600 : -readDuration(23);
        rule.daylightStart = readAnnualChange();
        rule.daylightEnd = readAnnualChange();
        return rule;
    }

    /// Appends the rule's transitions for one calendar cycle, with a margin at each end.
    void expandRule(const AnnualRule& rule, ZoneFile& file) const {
        using namespace std::chrono;
        constexpr std::int64_t maxTime = 253'402'300'799; // The end of the year 9999.
        const std::int64_t lastTime = file.transitions.back().time;
        if (lastTime > maxTime)
            throwSyntaxError(std::format("expected no transition after {}, found {}", maxTime, lastTime));
        const year firstYear =
            year_month_day(sys_days(days(std::max<std::int64_t>(lastTime, 0) / 86'400))).year();

        std::vector<ZoneTransition> changes;
        for (year current = firstYear - years(1); current <= firstYear + years(405); ++current) {
            changes.push_back(
                {rule.daylightStart.getLocalTime(current) - rule.standardOffset, rule.daylightOffset, true});
            changes.push_back(
                {rule.daylightEnd.getLocalTime(current) - rule.daylightOffset, rule.standardOffset, false});
        }
        std::ranges::stable_sort(changes, {}, &ZoneTransition::time);
        for (const ZoneTransition& change : changes) {
            if (change.time <= lastTime)
                continue;
            // Permanent daylight saving time is written as a period that ends as the next one starts.
            if (change.time == file.transitions.back().time)
                file.transitions.pop_back();
            file.transitions.push_back(change);
        }
        file.cycleStart = sys_seconds(sys_days((firstYear + years(3)) / 1 / 1)).time_since_epoch().count();
    }

    std::string_view bytes_;
    std::size_t offset_ = 0;
};

} // namespace

ZoneFile parseZoneFile(std::string_view bytes) {
    return ZoneFileParser(bytes).parse();
}

} // namespace carob::detail
