#pragma once

#include "ClassData.h"

namespace carob::detail {

// Every function here requires getRuntimeMutex().

/// Returns the class that another shared object has already realized for the same C++ type, or null.
/// Errors: duplicateClass if a different class has the record's name.
ClassData* claimName(ClassRecord& record);

/// Throws duplicateClass if a program's class already has `name`.
void checkNameIsFree(std::string_view name);
void addBuiltClass(ClassData& cls);
void removeBuiltClass(ClassData& cls);

/// Lets invalid declarations be realized again, because a new method may have made them valid.
void clearRealizationErrors() noexcept;

/// Returns every declaration in the process, in the order registered.
std::vector<ClassRecord*> copyAllRecords();

/// Returns every class that has been realized or built.
std::vector<ClassData*> collectRealizedClasses();

} // namespace carob::detail
