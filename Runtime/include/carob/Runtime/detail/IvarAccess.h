#pragma once

/// \file
/// Reading and writing ivars by their descriptions.

#include <carob/Runtime/detail/AnyValue.h>
#include <carob/Runtime/detail/SpinLock.h>

namespace carob::detail {

/// Returns the lock of the Atomic property at `address`. Properties share a fixed number of locks.
CAROB_EXPORT SpinLock& getAtomicPropertyLock(const void* address) noexcept;

/// Reads a stored member. It refers to the ivar itself, or holds a copy if the member is Atomic.
class CAROB_EXPORT IvarReader {
public:
    IvarReader(const Instance& object, const Member& ivar) : value_(addressOf(object, ivar.offset)) {
        if (ivar.isAtomic) [[unlikely]]
            copyUnderLock(*ivar.type);
    }
    IvarReader(const IvarReader&) = delete;
    IvarReader& operator=(const IvarReader&) = delete;

    [[nodiscard]] const void* get() const noexcept { return value_; }

private:
    void copyUnderLock(const Type& type);

    const void* value_;
    AnyValue copy_;
};

/// Moves a value into a stored member, under its lock if it is Atomic. Sends no message and notifies no
/// observer.
CAROB_EXPORT void storeIvar(Instance& object, const Member& ivar, void* movedValue);

} // namespace carob::detail
