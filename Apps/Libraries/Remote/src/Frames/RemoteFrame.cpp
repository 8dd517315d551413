#include "RemoteFrame.h"

#include <format>

namespace carob::detail {
namespace {

constexpr std::size_t initialFrameCapacity = 127;
constexpr std::uint64_t absentErrorOffset = UINT64_MAX;

std::string_view truncateErrorText(std::string_view text) noexcept {
    std::size_t size = std::min(text.size(), maxErrorTextSize);
    while (size != 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U)
        --size; // The cut must not split a UTF-8 sequence.
    return text.substr(0, size);
}

} // namespace

FrameWriter::FrameWriter(FrameType type, std::uint64_t id) {
    bytes_.reserve(initialFrameCapacity);
    writeInteger(frameFormatVersion);
    writeInteger(static_cast<std::uint8_t>(type));
    writeInteger(id);
}

void FrameWriter::writeString(std::string_view text) {
    if (text.size() > UINT32_MAX)
        throw Error(ErrorCode::limitExceeded,
                    std::format("a value of {} bytes exceeds the format's limit of 4 GiB", text.size()));
    writeInteger(static_cast<std::uint32_t>(text.size()));
    bytes_.append(text);
}

void FrameWriter::writeError(const Error& error) {
    const ErrorLocation& location = error.location();
    writeInteger(static_cast<std::uint8_t>(error.code()));
    writeString(truncateErrorText(error.message()));
    writeString(truncateErrorText(location.keyPath));
    writeString(truncateErrorText(location.file));
    writeInteger<std::uint64_t>(location.offset.value_or(absentErrorOffset));
    writeInteger<std::uint64_t>(location.line);
    writeInteger<std::uint64_t>(location.column);
}

void FrameWriter::patchInteger(std::size_t offset, std::uint64_t value) noexcept {
    value = swapLittleEndian(value);
    std::memcpy(bytes_.data() + offset, &value, sizeof value);
}

FrameReader::FrameReader(std::string_view frame) : frame_(frame) {
    if (const auto version = readInteger<std::uint8_t>(); version != frameFormatVersion)
        throw Error(ErrorCode::unsupported, std::format("a frame has the wire format version {}; expected {}",
                                                        version, frameFormatVersion));
    type_ = static_cast<FrameType>(readInteger<std::uint8_t>());
    id_ = readInteger<std::uint64_t>();
}

Error FrameReader::readError() {
    const auto code = static_cast<ErrorCode>(readInteger<std::uint8_t>());
    std::string message(readString());
    ErrorLocation location;
    location.keyPath = readString();
    location.file = readString();
    if (const auto offset = readInteger<std::uint64_t>(); offset != absentErrorOffset)
        location.offset = offset;
    location.line = readInteger<std::uint64_t>();
    location.column = readInteger<std::uint64_t>();
    return {code, std::move(message), std::move(location)};
}

void FrameReader::throwMalformed(std::string message) const {
    throw Error(ErrorCode::syntax, std::move(message), {.offset = offset_});
}

void FrameReader::throwTruncated(std::size_t count) const {
    throwMalformed(std::format("a frame is truncated: expected {} more bytes, found {}", count,
                               frame_.size() - offset_));
}

Error toRemoteError(const std::exception_ptr& exception) {
    try {
        std::rethrow_exception(exception);
    } catch (const Error& error) {
        return error;
    } catch (const std::exception& error) {
        return {ErrorCode::invalidState, error.what()};
    } catch (...) {
        return {ErrorCode::invalidState, "the method threw an exception that is not a std::exception"};
    }
}

FrameWriter createErrorFrame(FrameType type, std::uint64_t id, const Error& error) {
    FrameWriter frame(type, id);
    frame.writeError(error);
    return frame;
}

} // namespace carob::detail
