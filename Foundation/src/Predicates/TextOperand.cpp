#include "TextOperand.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Data.h>

#include <unicode/stringpiece.h>
#include <unicode/unistr.h>

namespace carob::detail {

String toTextOperand(const Id& value) {
    if (isString(value.word()) || !isNonUTF8Data(value))
        return String::from(value);
    const Data bytes = Data::from(value);
    std::string text;
    return icu::UnicodeString::fromUTF8(bytes.view()).toUTF8String(text);
}

} // namespace carob::detail
