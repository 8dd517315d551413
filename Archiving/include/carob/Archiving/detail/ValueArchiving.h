#pragma once

/// \file
/// Archives of a value whose type is known only at run time.

#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>

namespace carob::detail {

/// Keeps what a Graph keeps for one value: its unknown fields and the ownership of its cycles.
class ValueArchiver {
public:
    /// Errors: those of archive().
    [[nodiscard]] Data archive(const Type& type, const void* value) const {
        KeyedArchiver archiver;
        archiver.encodeTopLevel("root", type, value, state_.preservedRecord);
        return archiver.finish();
    }

    /// Decodes the root of `bytes` into the existing `value`. Errors: those of unarchiveGraph().
    void unarchive(const Data& bytes, const UnarchiveOptions& options, const Type& type, void* value) {
        KeyedUnarchiver(bytes, options).decodeTopLevel(std::nullopt, type, value, &state_);
    }

private:
    GraphState state_;
};

} // namespace carob::detail
