#pragma once

#include "Support/PropertyLists.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/PropertyListLint.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace fuzz {

/// Small enough that no input is slow.
inline constexpr carob::Limits smallLimits{
    .maxDepth = 40, .maxDecompressedSize = 1 << 16, .maxExpandedSize = 1 << 16, .maxGrowthFactor = 0};

inline void require(bool condition, const char* invariant) {
    if (condition)
        return;
    std::fprintf(stderr, "invariant violated: %s\n", invariant);
    std::abort();
}

/// Searches the containers that ordinary JSON has. `smallLimits` bounds the recursion.
inline bool containsNumberLiteral(const carob::Id& value) {
    using namespace carob;
    if (value.is<Dictionary>())
        return containsNumberLiteral(value.as<Dictionary>().values());
    if (value.is<Array>())
        return std::ranges::any_of(value.as<Array>(), containsNumberLiteral);
    return value.is<NumberLiteral>();
}

/// Checks that lint reports every input that the reader rejects, and that a value round-trips through each
/// format that supports it.
inline void checkPropertyList(const std::string& bytes) {
    using namespace carob;
    using enum PropertyListFormat;
    const bool passesLint = lintPropertyList(Data(bytes), smallLimits).empty();
    Id value;
    try {
        value = plists::read(bytes, {.limits = smallLimits});
    } catch (const Error& error) {
        require(!passesLint || error.code() == ErrorCode::limitExceeded,
                "lint reports what the reader rejects");
        return;
    }
    // Only JSON represents every NumberLiteral, and only a conversion to JSON keeps the digits of a real.
    const Id exact = plists::read(bytes, {.limits = smallLimits, .exactNumbers = true});
    if (containsNumberLiteral(exact)) {
        require(convertPropertyList(Data(bytes), json, {.writing = {.taggedJSON = true}}).view() ==
                    plists::write(exact, json, {.taggedJSON = true}),
                "a conversion to JSON keeps every digit");
        return;
    }
    for (const auto format : {binary, xml, json, openStep, strings}) {
        std::string written;
        try {
            written = plists::write(value, format, {.taggedJSON = true});
        } catch (const Error& error) {
            require(format != binary && format != json && error.code() == ErrorCode::unsupported,
                    "binary and tagged JSON hold every value");
            continue;
        }
        const Data converted = convertPropertyList(Data(bytes), format, {.writing = {.taggedJSON = true}});
        // Conversion from OpenStep to OpenStep preserves quoting, which the value does not record.
        require(converted.view() == written ||
                    (format == openStep && plists::same(readPropertyList(converted), value)),
                "converting gives what reading and writing give");
        const Id decoded = plists::read(written, {.taggedJSON = true});
        // In XML, a UID and a dictionary with the single key CF$UID have the same text.
        require(plists::same(decoded, value) || (format == xml && written.contains("CF$UID")),
                "a written value reads back equal");
    }
}

} // namespace fuzz
