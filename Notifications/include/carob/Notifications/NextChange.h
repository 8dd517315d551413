#pragma once

/// \file
/// Awaiting a key's changes in a Task. `<carob/carob.h>` does not include this header.

#include <carob/Notifications/AsyncSequence.h>
#include <carob/Notifications/Observing.h>

namespace carob {

/// ObserveOptions without a delivery, since the task resumes on its own loop.
struct NextChangeOptions {
    bool oldValue = true;   ///< Include the old value in the Change.
    bool newValue = true;   ///< Include the new value in the Change.
    bool initial = false;   ///< Return the current value without waiting.
    bool prior = false;     ///< Return the notification that precedes the change.
    bool skipEqual = false; ///< Ignore a change whose new value equals the old one.
};

/// Returns the first change of `keyPath` that any thread makes after the `co_await`. It does not retain
/// `object`. Errors: those of observe(); cancelled if `object` is deallocated first.
CAROB_EXPORT Awaitable<Change> nextChange(Receiver object, std::string_view keyPath,
                                          NextChangeOptions options = {});

/// Returns the sequence of the changes of `keyPath` that any thread makes after this call. It ends when
/// `object` is deallocated; only the buffered changes retain `object`. Errors: those of observe().
CAROB_EXPORT AsyncSequence<Change> observeChanges(Receiver object, std::string_view keyPath,
                                                  NextChangeOptions options = {},
                                                  const BufferOptions& buffer = {});

} // namespace carob
