#pragma once

#include <carob/Foundation/Object.h>

namespace carob::detail {

/// Whether instances of `cls` have state that writing its ivars would omit. That is so if the class declares
/// no ivars, and is either larger than an empty object or not instantiable.
inline bool hasUndeclaredState(Class cls) {
    const std::size_t emptySize = sizeof(Object) + (cls.hasVirtualFunctions() ? sizeof(void*) : 0);
    return cls.ivars().empty() && (cls.instanceSize() > emptySize || !cls.canInstantiate());
}

} // namespace carob::detail
