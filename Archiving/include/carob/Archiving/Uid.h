#pragma once

/// \file
/// A property list's reference to an archived object.

#include <carob/Foundation/Object.h>

#include <cstdint>

namespace carob {

/// A property list's reference to an object of a keyed archive: `make<Uid>(3)`. XML represents it as a
/// dictionary with the one key `CF$UID`. It equals any Uid of the same value. Threads: safe from any.
class CAROB_EXPORT Uid : public Object {
    CAROB_LIBRARY_CLASS(Uid, Object)
public:
    explicit Uid(std::uint32_t value) noexcept : value_(value) {}

    [[nodiscard]] std::uint32_t value() const noexcept { return value_; }

    /// Such as `Uid(3)`.
    CAROB_METHOD(std::string, description, () const);
    CAROB_METHOD(bool, isEqual, (const Id& other) const);
    CAROB_METHOD(std::size_t, hash, () const);
    CAROB_METHOD(Id, copy, () const);

private:
    std::uint32_t value_;
};

} // namespace carob
