#pragma once

#include <carob/Notifications/Change.h>
#include <carob/Runtime/Weak.h>

namespace carob::detail {

/// The first change that was observed after a save. While its key differs from the saved value, the document
/// has unsaved changes, and can tell so without encoding its model. It retains no object.
class FirstChange {
public:
    /// Forgets the change, and records the next one. Call it when the model equals what is saved.
    void reset() noexcept {
        object_ = {};
        isRecording_ = true;
    }

    /// Forgets the change, and records none until reset().
    void disable() noexcept {
        object_ = {};
        isRecording_ = false;
    }

    void record(const Change& change) noexcept {
        if (isRecording_) [[unlikely]]
            store(change);
    }

    /// True if the key has not returned to its saved value. False proves nothing.
    [[nodiscard]] bool isStillInEffect() const noexcept;

private:
    void store(const Change& change) noexcept;

    Weak<Id> object_;
    std::string key_;
    std::size_t savedFingerprint_ = 0; ///< The element count if `isElementCount_`, or else the value's hash.
    bool isElementCount_ = false;
    bool isRecording_ = false;
};

} // namespace carob::detail
