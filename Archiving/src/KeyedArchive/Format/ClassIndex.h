#pragma once

#include <carob/Runtime/Class.h>

#include <memory>
#include <unordered_map>

namespace carob::detail {

/// An immutable index of the process's classes, so that a lookup does not depend on the number of classes.
class ClassIndex {
public:
    /// Returns the current index, and rebuilds it first if a class has been registered or disposed of.
    /// Threads: safe from any thread.
    [[nodiscard]] static std::shared_ptr<const ClassIndex> getCurrent();

    /// Returns the class that best matches the archived `name` among those that `isEligible` accepts, or nil.
    /// In order of preference, it matches the archive name, a former name, the declared name, and the archive
    /// name after a Swift module prefix.
    [[nodiscard]] Class findClass(std::string_view name, FunctionRef<bool(Class)> isEligible) const;

    /// Returns `root` and all of its direct and indirect subclasses.
    [[nodiscard]] std::vector<Class> listHierarchy(Class root) const;

    explicit ClassIndex(std::uint64_t generation);

private:
    std::uint64_t generation_;
    std::unordered_map<std::string_view, std::vector<Class>> byName_; ///< Each in order of preference.
    std::unordered_map<Class, std::vector<Class>> subclasses_;
};

} // namespace carob::detail
