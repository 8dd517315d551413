#include <carob/Runtime/Error.h>

#include <format>
#include <utility>

namespace carob {

namespace {

std::string joinKeyPath(std::string head, std::string_view tail) {
    if (!tail.empty() && tail.front() != '[')
        head += '.';
    return head.append(tail);
}

} // namespace

ErrorLocation ErrorLocation::inText(std::string_view text, std::size_t offset) {
    ErrorLocation location{.offset = offset, .line = 1, .column = 1};
    char previous = 0;
    for (const char byte : text.substr(0, offset)) {
        if (byte == '\r' || byte == '\n') {
            location.line += byte == '\n' && previous == '\r' ? 0 : 1;
            location.column = 1;
        } else if ((byte & 0xC0) != 0x80) {
            ++location.column;
        }
        previous = byte;
    }
    return location;
}

Error::Error(ErrorCode code, std::string message, ErrorLocation location)
    : code_(code), message_(std::move(message)), location_(std::move(location)) {
    compose();
}

void Error::setLocation(ErrorLocation location) {
    location_ = std::move(location);
    compose();
}

void Error::setFile(std::string_view file) {
    if (location_.file.empty())
        location_.file = file;
    compose();
}

void Error::prependKey(std::string_view key) {
    location_.keyPath = joinKeyPath(std::string(key), location_.keyPath);
    compose();
}

void Error::prependIndex(std::size_t index) {
    prependKey(std::format("[{}]", index));
}

void Error::compose() {
    description_ = location_.file.empty() ? "" : location_.file + ": ";
    if (location_.line != 0)
        description_ += std::format("line {}, column {}: ", location_.line, location_.column);
    else if (location_.offset)
        description_ += std::format("byte {}: ", *location_.offset);
    if (!location_.keyPath.empty())
        description_ += location_.keyPath + ": ";
    description_ += message_;
}

} // namespace carob
