#pragma once

#include "ClassIndex.h"
#include "ClassPlan.h"
#include "StoredArchive.h"

#include <carob/Archiving/KeyedUnarchiver.h>

#include <set>

namespace carob::detail {

/// What a record is decoded as. With neither `plan` nor `foundation`, it is an ArchivedObject.
struct DecodingTarget {
    const ArchivePlan* plan = nullptr;
    const FoundationClass* foundation = nullptr;
    bool hasInit = false;
    bool hasAwake = false;
    bool isSubstitute = false; ///< The class is a superclass or a class hint of the stored class.

    [[nodiscard]] bool isCollection() const noexcept { return foundation && foundation->isCollection(); }

    friend bool operator==(const DecodingTarget&, const DecodingTarget&) = default;
};

/// Whether `declared` is the class of an Id or an Object, which accepts any object and allows no class.
[[nodiscard]] bool admitsAnyObject(Class declared);

/// Maps the class names in a file to the program's classes. No other code does, so it enforces which classes
/// a file may instantiate.
class ClassResolver {
public:
    explicit ClassResolver(const UnarchiveOptions& options);

    /// Allows the classes that `type` declares, and the classes that their members declare in turn.
    void allowClassesIn(const Type& type);

    /// Errors: unknownClass, forbiddenClass or typeMismatch unless the result is assignable to `declared`.
    [[nodiscard]] DecodingTarget getTarget(const StoredClass& stored, Class declared) {
        if (stored.index < cachedTargets_.size())
            for (const auto& [cls, target] : cachedTargets_[stored.index])
                if (cls == declared)
                    return target;
        return resolveTarget(stored, declared);
    }

    /// Whether getTarget() would succeed. With `modelsOnly`, the target must also be a subclass of a declared
    /// model class.
    [[nodiscard]] bool canResolve(const StoredClass& stored, Class declared, bool modelsOnly);

private:
    using ClassFilter = FunctionRef<bool(Class)>;

    DecodingTarget resolveTarget(const StoredClass& stored, Class declared);
    DecodingTarget resolveUntyped(const StoredClass& stored);
    DecodingTarget resolveModel(const StoredClass& stored, Class declared);
    Class findClass(std::string_view name, ClassFilter isEligible);
    Class findSuperclass(const StoredClass& stored, ClassFilter isEligible);
    [[nodiscard]] Class findMappedClass(std::string_view name) const;
    bool isClassInProgram(std::string_view name);
    bool isAllowed(Class cls);
    void addAllowedRoot(Class cls);
    void addRequestedRoots();
    const ClassIndex& getClassIndex();

    std::vector<std::pair<std::string, Class>> classNames_;
    bool refusesOtherClasses_;
    bool hasResolvedUntyped_ = false;
    std::shared_ptr<const ClassIndex> classIndex_;
    std::vector<std::vector<std::pair<Class, DecodingTarget>>> cachedTargets_; ///< By StoredClass::index.
    std::set<std::pair<std::size_t, ClassHead*>> cachedFailures_;
    std::vector<const Type*> requestedTypes_;
    std::size_t searchedTypeCount_ = 0; ///< The requested types whose classes have been added as roots.
    std::vector<Class> allowedRoots_;   ///< These classes and their subclasses are allowed.
    std::size_t expandedRootCount_ = 0; ///< The roots whose members' classes have been added as roots.
};

} // namespace carob::detail
