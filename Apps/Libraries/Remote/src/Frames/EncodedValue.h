#pragma once

// The encoding of arguments and results. Numbers and strings are inline, and every other value is a keyed
// archive.

#include "RemoteFrame.h"

#include <carob/Remote/detail/RemoteInterface.h>

namespace carob::detail {

enum class EncodedValueTag : std::uint8_t {
    none,
    boolean,
    signedInteger,
    unsignedInteger,
    real,
    string,
    archive,
    json,
    senderReference,   ///< An object of the frame's sender. The ID 0 is nil.
    receiverReference, ///< An object that the frame's receiver has passed to the sender.
};

/// A value of a received frame, which points into that frame.
struct EncodedValue {
    EncodedValueTag tag = EncodedValueTag::none;
    std::uint64_t bits = 0; ///< A number, or the ID of a reference.
    std::string_view bytes = {};

    [[nodiscard]] bool isReference() const noexcept { return tag >= EncodedValueTag::senderReference; }
};

/// Writes `value`, whose `type` is `void` or a property type. Errors: those of archive().
void writeEncodedValue(FrameWriter& frame, const Type& type, const void* value);

void writeEncodedJSON(FrameWriter& frame, std::string_view text);

/// Errors: syntax for an unknown tag or a truncated value.
[[nodiscard]] EncodedValue readEncodedValue(FrameReader& frame);

/// Decodes `encoded` into the existing `value`, whose type is a property type. Shared values in an archive
/// may expand to `maxSize` bytes. Errors: typeMismatch; those of unarchive() and fromJSON().
void decodeCopiedValue(const EncodedValue& encoded, const RemoteValueType& type, void* value,
                       std::size_t maxSize);

/// Throws typeMismatch, naming `type` and the kind of `encoded`.
[[noreturn]] void throwValueTagMismatch(const EncodedValue& encoded, const RemoteValueType& type);

/// Returns the name of `type` in source form.
[[nodiscard]] std::string getRemoteTypeName(const RemoteValueType& type);

} // namespace carob::detail
