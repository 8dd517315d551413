#pragma once

/// \file
/// Lets a layer above Foundation copy the state that it associates with a model when the model is copied.

#include <carob/Runtime/Id.h>

#include <span>

namespace carob::detail {

/// An object and its copy.
struct CopiedObject {
    Id original;
    Id copy;
};

/// Receives every object that one call of `copy` or deepCopy() created, including collections, after all are
/// complete. If it throws, the copy is abandoned.
using CopyListener = void (*)(std::span<const CopiedObject> objects);

/// There is one listener in a process, and any thread may call it. It is called only if a copied model has a
/// side record, for example for an associated object. Returns the previous listener.
CAROB_EXPORT CopyListener setCopyListener(CopyListener listener) noexcept;

} // namespace carob::detail
