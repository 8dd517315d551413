#pragma once

/// \file
/// A key path that is evaluated many times, by an observer or a binding.

#include <carob/Foundation/KeyValueCoding.h>

#include <atomic>
#include <string>
#include <vector>

namespace carob::detail {

struct KeyPlanEntry;

/// A parsed key path that caches how each key was last resolved. While every key reads an ivar, an evaluation
/// parses and searches nothing. It checks each cached plan against the object's current class and methods,
/// and stores no object, so nothing has to invalidate it.
///
/// Threads: the const functions are thread-safe.
class CAROB_EXPORT CachedKeyPath {
public:
    /// Errors: syntax.
    explicit CachedKeyPath(std::string_view path);

    [[nodiscard]] const std::string& getText() const noexcept { return text_; }

    /// Returns valueForKeyPath() of `root`.
    [[nodiscard]] Id getValue(Instance& root) const;

    /// Returns the address of the ivar that getValue() would box, or null if that is unknown. Runs no user
    /// code.
    [[nodiscard]] const void* findIvar(Instance& root) const;

    /// Sets the path to `value`, which has `type`, unless it already has an equal value. `root` must be
    /// retained. Errors: those of valueForKeyPath() and setValueForKeyPath().
    void setValueIfDifferent(Instance& root, const Type& type, const void* value) const;

private:
    struct Step {
        std::string key;
        mutable std::atomic<const KeyPlanEntry*> entry{nullptr};
    };

    /// Follows the path from `owner`, and replaces it with the object that has the last key. Returns that
    /// key's plan, or null unless every key reads an ivar that is not Atomic. Runs no user code.
    const KeyPlanEntry* resolveIvars(Instance*& owner) const;

    [[gnu::noinline]] void setScalar(Instance& owner, const Site& setter, const void* value) const;

    std::string text_;
    std::size_t prefixSize_ = 0; // Of the text before the last key.
    std::vector<Step> steps_;    // Empty if the path has an operator.
};

} // namespace carob::detail
