#pragma once

/// \file
/// The rules that the reader and the writer of the lossless form share.

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>

namespace carob::detail {

/// The position of a value, which determines whether it is inline when it has no wrapper.
enum class FormPosition {
    field,           ///< Numbers and data are inline, as coders write them. Other values are not.
    foundationField, ///< A field whose key starts with `NS.`, where a list is also inline.
    archiverName,    ///< The field `$archiver`, where a string is also inline.
    member,          ///< A member of a list or of `$entries`, which is never inline.
};

inline FormPosition getFieldPosition(const Id& key) {
    if (key == "$archiver")
        return FormPosition::archiverName;
    return key.is<String>() && key.as<String>().hasPrefix("NS.") ? FormPosition::foundationField
                                                                 : FormPosition::field;
}

/// Whether `key` could collide with the form's own keys, and is therefore escaped with another `$`.
inline bool looksLikeFormKey(std::string_view key) {
    return key.starts_with('$') && key != "$archiver" && key != "$version" &&
           key.find_first_not_of("0123456789", 1) != std::string_view::npos;
}

/// Whether `value` is stored inline when it appears at `position` without a wrapper.
bool isInlineByDefault(const Id& value, FormPosition position);

} // namespace carob::detail
