#include "EncodedValue.h"

#include <carob/Archiving/JSON.h>
#include <carob/Archiving/detail/ValueArchiving.h>
#include <carob/Runtime/detail/Conversion.h>

#include <format>

namespace carob::detail {
namespace {

void writeValueTag(FrameWriter& frame, EncodedValueTag tag) {
    frame.writeInteger(static_cast<std::uint8_t>(tag));
}

void writeEncodedScalar(FrameWriter& frame, Scalar scalar) {
    writeValueTag(frame, scalar.kind == TypeKind::signedInteger     ? EncodedValueTag::signedInteger
                         : scalar.kind == TypeKind::unsignedInteger ? EncodedValueTag::unsignedInteger
                         : scalar.kind == TypeKind::boolean         ? EncodedValueTag::boolean
                                                                    : EncodedValueTag::real);
    frame.writeInteger(loadUnaligned<std::uint64_t>(&scalar.unsignedValue));
}

/// Replaces the existing `value` of `type` with the lossless conversion of `source`.
template <class T> void assignConverted(const T& source, const Type& type, void* value) {
    if (isScalar(type))
        return convertValue(typeOf<T>(), &source, type, value);
    const AnyValue converted =
        AnyValue::build(type, [&](void* storage) { convertValue(typeOf<T>(), &source, type, storage); });
    type.moveAssign(value, converted.get());
}

void decodeArchivedValue(std::string_view bytes, const RemoteValueType& type, void* value,
                         std::size_t maxSize) {
    if (!bytes.starts_with("bplist00"))
        throw Error(ErrorCode::syntax, "an archived value is not a binary property list");
    KeyedUnarchiver unarchiver(Data(bytes), {.limits = {.maxExpandedSize = maxSize, .maxGrowthFactor = 0},
                                             .dropsUnknownFields = true});
    try {
        type.decodeRoot(unarchiver, value);
    } catch (Error& error) {
        ErrorLocation location = error.location();
        if (location.keyPath.starts_with("root"))
            location.keyPath.erase(0, location.keyPath.starts_with("root.") ? 5 : 4);
        error.setLocation(std::move(location));
        throw;
    }
}

} // namespace

void writeEncodedValue(FrameWriter& frame, const Type& type, const void* value) {
    if (isScalar(type)) {
        writeEncodedScalar(frame, loadScalar(type, value));
    } else if (type.kind == TypeKind::string) {
        writeValueTag(frame, EncodedValueTag::string);
        frame.writeString(*static_cast<const std::string*>(value));
    } else if (type.kind == TypeKind::none) {
        writeValueTag(frame, EncodedValueTag::none);
    } else {
        writeValueTag(frame, EncodedValueTag::archive);
        frame.writeString(ValueArchiver().archive(type, value).view());
    }
}

void writeEncodedJSON(FrameWriter& frame, std::string_view text) {
    writeValueTag(frame, EncodedValueTag::json);
    frame.writeString(text);
}

EncodedValue readEncodedValue(FrameReader& frame) {
    const auto tag = static_cast<EncodedValueTag>(frame.readInteger<std::uint8_t>());
    if (tag > EncodedValueTag::receiverReference)
        frame.throwMalformed(std::format("a value has the unknown tag {}", static_cast<int>(tag)));
    if (tag == EncodedValueTag::none)
        return {};
    if (tag >= EncodedValueTag::string && tag <= EncodedValueTag::json)
        return {.tag = tag, .bytes = frame.readString()};
    return {.tag = tag, .bits = frame.readInteger<std::uint64_t>()};
}

void decodeCopiedValue(const EncodedValue& encoded, const RemoteValueType& type, void* value,
                       std::size_t maxSize) {
    const Type& target = *type.type;
    switch (encoded.tag) {
    case EncodedValueTag::boolean: return assignConverted(encoded.bits != 0, target, value);
    case EncodedValueTag::signedInteger:
        return assignConverted(static_cast<std::int64_t>(encoded.bits), target, value);
    case EncodedValueTag::unsignedInteger: return assignConverted(encoded.bits, target, value);
    case EncodedValueTag::real: return assignConverted(std::bit_cast<double>(encoded.bits), target, value);
    case EncodedValueTag::string:
        if (target.kind != TypeKind::string)
            return assignConverted(std::string(encoded.bytes), target, value);
        static_cast<std::string*>(value)->assign(encoded.bytes);
        return;
    case EncodedValueTag::archive: return decodeArchivedValue(encoded.bytes, type, value, maxSize);
    case EncodedValueTag::json: return mapFromJSON(encoded.bytes, {&target, value, nullptr, false}, {});
    default: throwValueTagMismatch(encoded, type);
    }
}

void throwValueTagMismatch(const EncodedValue& encoded, const RemoteValueType& type) {
    const char* found = encoded.tag == EncodedValueTag::none ? "no value"
                        : encoded.isReference()              ? "an object reference"
                                                             : "a value that is passed by copy";
    throw Error(ErrorCode::typeMismatch,
                std::format("expected {}, found {}", getRemoteTypeName(type), found));
}

std::string getRemoteTypeName(const RemoteValueType& type) {
    return type.getInterface ? std::format("RemoteObject<{}>", type.getInterface().names.front())
                             : type.type->name();
}

} // namespace carob::detail
