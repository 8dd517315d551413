#pragma once

/// \file
/// IOKit's extension for shared values, as `ioreg -a` writes it: `<string ID="1">bus</string>` defines a
/// value, and a later `<string IDREF="1"/>` repeats it.

#include "Streaming/ValueSink.h"

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/FunctionRef.h>

#include <optional>
#include <vector>

namespace carob::detail {

/// Returns the value of the attribute `name`. `tag` is the text between the `<` and the `>` or `/>` of a tag.
[[nodiscard]] std::optional<std::string_view> findXMLAttribute(std::string_view tag,
                                                               std::string_view name) noexcept;

/// The offsets of an element with an IDREF attribute and of the element that it refers to.
struct XMLReference {
    std::size_t offset;
    std::size_t targetOffset; ///< Never the offset of another reference.
};

/// Returns every reference in `text`, sorted by offset, in time proportional to the size of `text`. `source`
/// must parse `text` into the sink without expanding references. An IDREF matches the last preceding ID.
/// Errors: syntax for an undefined ID; cycle; limitExceeded if expanding the references would exceed
/// `limits`.
[[nodiscard]] std::vector<XMLReference> resolveXMLReferences(std::string_view text, const Limits& limits,
                                                             FunctionRef<void(ValueSink&)> source);

} // namespace carob::detail
