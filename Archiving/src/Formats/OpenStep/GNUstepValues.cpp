#include "GNUstepValues.h"

#include "Streaming/ScalarScanning.h"
#include "Streaming/TextScanner.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>

#include <format>

namespace carob::detail {

namespace {

std::optional<double> parseGNUstepDate(std::string_view text) {
    // ISO 8601 has no space between the time and the zone.
    std::string iso8601(text);
    if (const std::size_t space = text.rfind(' '); space != text.find(' '))
        iso8601.erase(space, 1);
    try {
        return Date::parseISO8601(iso8601).referenceSeconds();
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<std::string> parseGNUstepData(std::string_view base64) {
    try {
        std::string bytes;
        appendFromBase64(bytes, base64);
        return bytes;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace

bool emitGNUstepValue(std::string_view content, ValueSink& sink) {
    if (content.starts_with('[') && content.ends_with(']')) {
        auto bytes = parseGNUstepData(content.substr(1, content.size() - 2));
        if (bytes)
            sink.takeData(*bytes);
        return bytes.has_value();
    }
    if (content.size() < 3 || !content.starts_with('*'))
        return false;
    std::string_view text = trimWhiteSpace(content.substr(2));
    if (text.size() > 2 && text.starts_with('"') && text.ends_with('"'))
        text = text.substr(1, text.size() - 2);

    const char typeCode = content[1];
    if (typeCode == 'B' && (text == "Y" || text == "YES" || text == "N" || text == "NO"))
        sink.boolean(text.starts_with('Y'));
    else if (const auto integer = typeCode == 'I' ? scanInteger(text) : std::nullopt)
        integer->sendTo(sink);
    else if (const auto real = typeCode == 'R' ? scanReal(text) : std::nullopt)
        sink.real(*real);
    else if (const auto seconds = typeCode == 'D' ? parseGNUstepDate(text) : std::nullopt)
        sink.date(*seconds);
    else
        return false;
    return true;
}

std::string formatGNUstepDate(double seconds) {
    const std::string text = Date::fromReferenceSeconds(seconds).description();
    if (text.size() != std::string_view("2001-01-31T23:59:59Z").size() || !text.ends_with('Z'))
        throw Error(
            ErrorCode::unsupported,
            std::format("a GNUstep property list cannot hold the date {}; expected whole seconds and a "
                        "year from 0 to 9999",
                        text));
    return std::format("{} {} +0000", text.substr(0, 10), text.substr(11, 8));
}

} // namespace carob::detail
