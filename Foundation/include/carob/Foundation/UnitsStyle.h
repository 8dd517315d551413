#pragma once

/// \file
/// The length of the unit names that formatters write.

namespace carob {

/// How a formatter writes units. The examples are in English.
enum class UnitsStyle {
    positional,  ///< "1:05:00". Only DateComponentsFormatter has this style.
    abbreviated, ///< "1h 5m", the narrowest form.
    brief,       ///< "1 hr, 5 min", which Cocoa calls short.
    full,        ///< "1 hour, 5 minutes".
    spellOut,    ///< "one hour, five minutes". Only the formatters of time have this style.
};

} // namespace carob
