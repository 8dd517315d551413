#pragma once

#include <carob/Runtime/detail/TypeTraversal.h>

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace carob::detail {

/// A structural hash that detects whether a value has changed. Foundation values are hashed by content, and
/// all other objects by address, so a fingerprint retains nothing.
using Fingerprint = std::uint64_t;

/// Maps the address of each object in a deep copy to the address of the object that it descends from.
using OriginalAddresses = std::unordered_map<Word, Word>;

/// Computes fingerprints. A value in a deep copy has the same fingerprint as its original.
class Fingerprinter {
public:
    /// `originals` is null unless the values belong to a deep copy.
    explicit Fingerprinter(const OriginalAddresses* originals = nullptr) noexcept : originals_(originals) {}

    [[nodiscard]] Fingerprint hashValue(const Type& type, const void* value) const;

    /// Returns one fingerprint for each element of a sequence or an optional.
    [[nodiscard]] std::vector<Fingerprint> hashElements(const Type& type, const void* container) const;

private:
    [[nodiscard]] Fingerprint hashAddress(Word word) const;
    [[nodiscard]] Fingerprint hashObject(const Id& object) const;

    const OriginalAddresses* originals_;
};

} // namespace carob::detail
