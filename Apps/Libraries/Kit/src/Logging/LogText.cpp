#include "LogText.h"

#include <carob/Archiving/JSON.h>
#include <carob/Foundation/Format.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/TerminalText.h>

#include <ctime>

namespace carob::detail {
namespace {

/// Holds a typical line, so that building it allocates once.
constexpr std::size_t initialLineCapacity = 255;

void appendLogValue(std::string& text, const Id& value) {
    if (value.isNil() || value.is<Number>()) {
        text += describe(value);
        return;
    }
    text += '"';
    appendTerminalEscaped(text, isNonUTF8Data(value) ? value.as<std::string>() : describe(value), true);
    text += '"';
}

std::string quoteJSONText(std::string_view text) {
    return toJSON(findInvalidUTF8(text) || findLoneSurrogate(text) ? escapeLogText(text) : std::string(text));
}

/// A value that JSON cannot represent, such as NaN or a cycle, is written as its description.
std::string formatJSONValue(const Id& value) {
    if (isNonUTF8Data(value))
        return quoteJSONText(value.as<std::string>());
    try {
        return toJSON(value);
    } catch (const Error&) {
        return quoteJSONText(describe(value));
    }
}

} // namespace

std::string_view LogTimeFormatter::formatTime(std::chrono::system_clock::time_point time,
                                              std::size_t fractionDigitCount) noexcept {
    constexpr std::size_t maxFractionDigitCount = 9;
    const auto second = std::chrono::floor<std::chrono::seconds>(time);
    if (std::exchange(cachedSecond_, second) != second) {
        const std::time_t timestamp = second.time_since_epoch().count();
        std::tm components{};
        ::gmtime_r(&timestamp, &components);
        fractionOffset_ =
            std::strftime(text_, sizeof text_ - maxFractionDigitCount, "%Y-%m-%dT%T.", &components);
    }
    auto fraction = static_cast<std::uint32_t>(std::chrono::nanoseconds(time - second).count());
    for (std::size_t index = maxFractionDigitCount; index-- != 0; fraction /= 10)
        text_[fractionOffset_ + index] = static_cast<char>('0' + fraction % 10);
    return {text_, fractionOffset_ + fractionDigitCount};
}

bool isPrintableASCII(std::string_view text) noexcept {
    unsigned char unprintableFlag = 0; // The loop has no early exit, so that it is vectorized.
    for (const char byte : text)
        unprintableFlag |= static_cast<unsigned char>(byte - ' ') <= '~' - ' ' ? 0 : 1;
    return unprintableFlag == 0;
}

std::string escapeLogText(std::string_view text) {
    std::string escaped;
    appendTerminalEscaped(escaped, text);
    return escaped;
}

std::string formatLogText(const LogRecord& record) {
    std::string text;
    text.reserve(initialLineCapacity);
    appendTerminalEscaped(text, record.message);
    for (const LogField& field : record.fields) {
        appendTerminalEscaped(text += ' ', field.key);
        appendLogValue(text += '=', field.value);
    }
    return text;
}

std::string formatLogMembers(const LogRecord& record) {
    std::string members;
    members.reserve(initialLineCapacity);
    members.append(R"("category":)").append(quoteJSONText(record.category));
    members.append(R"(,"message":)").append(quoteJSONText(record.message));
    std::string_view separator = R"(,"fields":{)";
    for (const LogField& field : record.fields) {
        members.append(std::exchange(separator, ",")).append(quoteJSONText(field.key));
        members.append(":").append(formatJSONValue(field.value));
    }
    if (!record.fields.empty())
        members += '}';
    return members;
}

} // namespace carob::detail
