#include "Support/ICU.h"

#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/Error.h>

#include <unicode/ucnv.h>

#include <algorithm>
#include <format>

namespace carob {
namespace {

using namespace std::string_view_literals;

/// The encodings that Carob converts itself, because ICU's converters reject lone surrogates.
struct UnicodeForm {
    const char* name;
    std::size_t unitSize;
    std::endian order;
    bool hasByteOrderMark;
};

constexpr UnicodeForm unicodeForms[]{
    {"UTF-8", 1, std::endian::big, false},       {"UTF-16", 2, std::endian::little, true},
    {"UTF-16LE", 2, std::endian::little, false}, {"UTF-16BE", 2, std::endian::big, false},
    {"UTF-32", 4, std::endian::little, true},    {"UTF-32LE", 4, std::endian::little, false},
    {"UTF-32BE", 4, std::endian::big, false},
};

const UnicodeForm* findUnicodeForm(const std::string& name) {
    for (const UnicodeForm& form : unicodeForms)
        if (ucnv_compareNames(name.c_str(), form.name) == 0)
            return &form;
    return nullptr;
}

std::string encodeUnicode(std::string_view text, std::size_t unitSize, std::endian order) {
    std::string bytes;
    if (unitSize == 2) {
        detail::appendAsUTF16(bytes, text, order);
        return bytes;
    }
    for (std::size_t offset = 0; offset < text.size();) {
        const char32_t codePoint = detail::nextCodePoint(text, offset);
        for (unsigned i = 0; i < 4; ++i)
            bytes += static_cast<char>(codePoint >> 8 * (order == std::endian::little ? i : 3 - i));
    }
    return bytes;
}

std::string decodeUTF32(std::string_view bytes, std::endian order) {
    std::string text;
    for (std::size_t offset = 0; offset < bytes.size(); offset += 4) {
        if (bytes.size() - offset < 4)
            throw Error(ErrorCode::invalidEncoding, "UTF-32 text ends in the middle of a unit",
                        {.offset = offset});
        std::uint32_t unit = 0;
        for (unsigned i = 0; i < 4; ++i)
            unit = unit << 8U |
                   static_cast<unsigned char>(bytes[offset + (order == std::endian::big ? i : 3 - i)]);
        if (unit > 0x10FFFF)
            throw Error(ErrorCode::invalidEncoding, std::format("0x{:X} is not a code point", unit),
                        {.offset = offset});
        detail::appendCodePoint(text, unit);
    }
    return text;
}

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF"sv;

std::string decodeUnicode(std::string_view bytes, const UnicodeForm& form) {
    std::endian order = form.order;
    if (form.hasByteOrderMark &&
        !bytes.starts_with(encodeUnicode(byteOrderMark, form.unitSize, std::endian::little)))
        order = std::endian::big;
    std::string text;
    if (form.unitSize == 1) {
        detail::requireUTF8(bytes);
        text = bytes;
    } else if (form.unitSize == 2) {
        detail::appendFromUTF16(text, bytes, order);
    } else {
        text = decodeUTF32(bytes, order);
    }
    if ((form.hasByteOrderMark || form.unitSize == 1) && text.starts_with(byteOrderMark))
        text.erase(0, byteOrderMark.size());
    return text;
}

/// Opens a converter that stops at the first sequence that it cannot convert.
icu::LocalUConverterPointer openConverter(const std::string& name) {
    // Only registered names are opened. ICU treats an empty name as the process's encoding, and an unknown
    // one as a file to load.
    UErrorCode status = U_ZERO_ERROR;
    icu::LocalUConverterPointer converter;
    if (!name.contains('\0') && ucnv_countAliases(name.c_str(), &status) > 0)
        converter.adoptInstead(ucnv_open(name.c_str(), &status));
    if (converter.isNull())
        throw Error(ErrorCode::invalidArgument, std::format("unknown text encoding \"{}\"", name));
    ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    // ICU's own stopping callback would silently drop characters that are invisible.
    const UConverterFromUCallback stop = [](const void*, UConverterFromUnicodeArgs*, const UChar*,
                                            std::int32_t, UChar32, UConverterCallbackReason, UErrorCode*) {};
    ucnv_setFromUCallBack(converter.getAlias(), stop, nullptr, nullptr, nullptr, &status);
    detail::requireSuccess(status, "set up a converter");
    return converter;
}

[[noreturn]] void throwUnencodable(std::string_view text, std::size_t offset, std::string_view encoding) {
    std::size_t next = offset;
    const std::uint32_t codePoint = detail::nextCodePoint(text, next);
    throw Error(ErrorCode::unsupported, std::format("U+{:04X} cannot be written in {}", codePoint, encoding),
                {.offset = offset});
}

} // namespace

std::string decodeText(std::string_view bytes, std::string_view encoding) {
    const std::string name(encoding);
    if (const UnicodeForm* form = findUnicodeForm(name))
        return decodeUnicode(bytes, *form);

    const icu::LocalUConverterPointer converter = openConverter(name);
    std::string text;
    const char* source = bytes.data();
    UErrorCode status = bytes.empty() ? U_ZERO_ERROR : U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
        char16_t units[2048];
        char16_t* end = units;
        status = U_ZERO_ERROR;
        ucnv_toUnicode(converter.getAlias(), &end, std::end(units), &source, bytes.data() + bytes.size(),
                       nullptr, true, &status);
        detail::appendText(text, detail::fromUTF16({units, end}));
    }
    if (U_FAILURE(status)) {
        char invalid[32];
        std::int8_t count = sizeof invalid;
        status = U_ZERO_ERROR;
        ucnv_getInvalidChars(converter.getAlias(), invalid, &count, &status);
        throw Error(ErrorCode::invalidEncoding, std::format("the bytes are not valid {}", encoding),
                    {.offset = static_cast<std::size_t>(source - bytes.data() - count)});
    }
    return text;
}

std::string encodeText(std::string_view text, std::string_view encoding) {
    detail::requireUTF8(text, 0, detail::LoneSurrogates::allow);
    const std::string name(encoding);
    if (const UnicodeForm* form = findUnicodeForm(name)) {
        if (form->unitSize > 1)
            return encodeUnicode(form->hasByteOrderMark ? byteOrderMark : ""sv, form->unitSize, form->order) +
                   encodeUnicode(text, form->unitSize, form->order);
        if (const auto offset = detail::findLoneSurrogate(text))
            throwUnencodable(text, *offset, encoding);
        return std::string(text);
    }

    const icu::LocalUConverterPointer converter = openConverter(name);
    const std::u16string units = detail::toUTF16(text);
    std::string bytes;
    const char16_t* source = units.data();
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
        char chunk[4096];
        char* end = chunk;
        status = U_ZERO_ERROR;
        ucnv_fromUnicode(converter.getAlias(), &end, std::end(chunk), &source, units.data() + units.size(),
                         nullptr, true, &status);
        bytes.append(chunk, end);
    }
    if (U_FAILURE(status)) {
        char16_t invalid[32];
        auto count = static_cast<std::int8_t>(std::size(invalid));
        status = U_ZERO_ERROR;
        ucnv_getInvalidUChars(converter.getAlias(), invalid, &count, &status);
        throwUnencodable(text,
                         detail::fromUTF16({units.data(), source - std::max<std::int8_t>(count, 1)}).size(),
                         encoding);
    }
    return bytes;
}

} // namespace carob
