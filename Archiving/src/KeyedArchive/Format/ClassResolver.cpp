#include "ClassResolver.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Archiving/ArchivedValues.h>
#include <carob/Archiving/NumberLiteral.h>
#include <carob/Runtime/detail/Conversion.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

bool isModelClass(Class cls) {
    return !admitsAnyObject(cls) && cls != Class::of<ArchivedObject>() && !findFoundationClass(cls);
}

DecodingTarget makeModelTarget(Class cls, bool isSubstitute = false) {
    if (!cls.canInstantiate())
        throw Error(ErrorCode::unsupported,
                    std::format("{} cannot be constructed: it has no default constructor", cls.name()));
    static const Selector init("initWithCoder:");
    static const Selector awake("awakeAfterDecoding");
    return {.plan = &ArchivePlan::of(cls),
            .hasInit = cls.instancesRespondTo(init),
            .hasAwake = cls.instancesRespondTo(awake),
            .isSubstitute = isSubstitute};
}

Error makeClassMismatchError(ErrorCode code, const StoredClass& stored, Class declared,
                             std::string_view suffix = {}) {
    return {code, std::format("expected {}, and found an object of class {}{}", declared.name(), stored.name,
                              suffix)};
}

} // namespace

bool admitsAnyObject(Class declared) {
    return !declared || declared == Class::of<Object>() || declared == Class::of<Root>();
}

ClassResolver::ClassResolver(const UnarchiveOptions& options)
    : classNames_(options.classNames), refusesOtherClasses_(options.refusesOtherClasses) {
    for (const Class cls : options.allowedClasses) {
        if (admitsAnyObject(cls))
            throw Error(ErrorCode::invalidArgument, "allowedClasses contains nil or Object, which would let "
                                                    "a file instantiate any class; list specific classes");
        addAllowedRoot(cls);
    }
    for (const auto& [name, cls] : classNames_) {
        if (!isModelClass(cls))
            throw Error(ErrorCode::invalidArgument,
                        std::format("classNames maps {} to {}; expected a declared model class", name,
                                    cls ? cls.name() : "nil"));
        addAllowedRoot(cls);
    }
}

const ClassIndex& ClassResolver::getClassIndex() {
    if (!classIndex_)
        classIndex_ = ClassIndex::getCurrent();
    return *classIndex_;
}

void ClassResolver::addAllowedRoot(Class cls) {
    if (isModelClass(cls) && !std::ranges::contains(allowedRoots_, cls))
        allowedRoots_.push_back(cls);
}

void ClassResolver::allowClassesIn(const Type& type) {
    if (isScalar(type) || type.kind == TypeKind::string || std::ranges::contains(requestedTypes_, &type))
        return;
    requestedTypes_.push_back(&type);
    // Only untyped values depend on the roots, so the search is deferred until one has been resolved.
    if (hasResolvedUntyped_)
        addRequestedRoots();
}

void ClassResolver::addRequestedRoots() {
    const std::size_t oldRootCount = allowedRoots_.size();
    for (; searchedTypeCount_ < requestedTypes_.size(); ++searchedTypeCount_)
        forEachObjectType(*requestedTypes_[searchedTypeCount_],
                          [&](const Type& handle) { addAllowedRoot(handle.object->declaredClass()); });
    if (allowedRoots_.size() != oldRootCount)
        cachedTargets_.clear();
}

bool ClassResolver::isAllowed(Class cls) {
    // NOLINTNEXTLINE(modernize-loop-convert): the vector grows during the loop.
    for (std::size_t i = 0; i < allowedRoots_.size(); ++i) {
        if (cls.isSubclassOf(allowedRoots_[i]))
            return true;
        // Roots are expanded lazily, because that visits every subclass.
        while (i + 1 == allowedRoots_.size() && expandedRootCount_ < allowedRoots_.size())
            for (const Class subclass : getClassIndex().listHierarchy(allowedRoots_[expandedRootCount_++]))
                for (const Member& ivar : subclass.ivars())
                    if (!ivar.isTransient)
                        forEachObjectType(*ivar.type, [&](const Type& handle) {
                            addAllowedRoot(handle.object->declaredClass());
                        });
    }
    return false;
}

Class ClassResolver::findMappedClass(std::string_view name) const {
    for (const auto& [storedName, cls] : classNames_)
        if (storedName == name)
            return cls;
    return {};
}

Class ClassResolver::findClass(std::string_view name, ClassFilter isEligible) {
    if (const Class mapped = findMappedClass(name))
        return isEligible(mapped) ? mapped : Class();
    return getClassIndex().findClass(name, isEligible);
}

bool ClassResolver::isClassInProgram(std::string_view name) {
    return !findClass(name, [](Class) { return true; }).isNil();
}

Class ClassResolver::findSuperclass(const StoredClass& stored, ClassFilter isEligible) {
    if (refusesOtherClasses_)
        return {};
    for (const std::string_view name : stored.chain)
        if (const Class found = findClass(name, isEligible); found && found.canInstantiate())
            return found;
    return {};
}

bool ClassResolver::canResolve(const StoredClass& stored, Class declared, bool modelsOnly) {
    if ((modelsOnly && admitsAnyObject(declared)) ||
        cachedFailures_.contains({stored.index, declared.head()}))
        return false;
    try {
        return getTarget(stored, declared).plan || !modelsOnly;
    } catch (const Error&) {
        cachedFailures_.emplace(stored.index, declared.head());
        return false;
    }
}

DecodingTarget ClassResolver::resolveUntyped(const StoredClass& stored) {
    hasResolvedUntyped_ = true;
    addRequestedRoots();
    if (const Class mapped = findMappedClass(stored.name))
        return makeModelTarget(mapped);
    if (stored.foundation)
        return {.foundation = stored.foundation};
    for (const Class cls :
         {Class::of<ArchivedError>(), Class::of<ArchivedException>(), Class::of<ArchivedNotification>(),
          Class::of<ArchivedTimeZone>(), Class::of<NumberLiteral>()})
        if (getArchiveName(cls) == stored.name && !stored.isOpaque)
            return makeModelTarget(cls);
    if (stored.name == "NSObject" && !stored.isOpaque)
        return makeModelTarget(Class::of<Object>());
    if (!allowedRoots_.empty()) {
        const auto isEligible = [this](Class cls) { return isAllowed(cls); };
        if (const Class allowed = findClass(stored.name, isEligible))
            return makeModelTarget(allowed);
        if (const Class superclass = findSuperclass(stored, isEligible))
            return makeModelTarget(superclass, true);
    }
    if (refusesOtherClasses_ && stored.name != cArrayClassName)
        throw Error(ErrorCode::forbiddenClass, std::format("the class {} is not allowed", stored.name));
    return {};
}

DecodingTarget ClassResolver::resolveModel(const StoredClass& stored, Class declared) {
    const Class mapped = findMappedClass(stored.name);
    if (!mapped && getArchiveName(declared) == stored.name)
        return makeModelTarget(declared);
    const auto isEligible = [declared](Class cls) { return cls.isSubclassOf(declared); };
    if (const Class found = findClass(stored.name, isEligible))
        return makeModelTarget(found);
    for (const std::string_view hint : stored.hints)
        if (const Class found = mapped ? Class() : findClass(hint, isEligible))
            return makeModelTarget(found, true);
    if (stored.foundation || mapped)
        throw makeClassMismatchError(ErrorCode::typeMismatch, stored, declared);
    if (const Class superclass = findSuperclass(stored, isEligible))
        return makeModelTarget(superclass, true);
    if (isClassInProgram(stored.name))
        throw makeClassMismatchError(ErrorCode::forbiddenClass, stored, declared,
                                     ", which is not a subclass of it");
    throw makeClassMismatchError(ErrorCode::unknownClass, stored, declared,
                                 ", which this program does not have");
}

DecodingTarget ClassResolver::resolveTarget(const StoredClass& stored, Class declared) {
    DecodingTarget target;
    if (admitsAnyObject(declared)) {
        target = resolveUntyped(stored);
    } else if (findFoundationClass(declared) || stored.name == "NSNull") {
        if (!stored.foundation)
            throw makeClassMismatchError(ErrorCode::typeMismatch, stored, declared);
        target.foundation = stored.foundation;
    } else if (declared != Class::of<ArchivedObject>()) {
        target = resolveModel(stored, declared);
    }
    cachedTargets_.resize(std::max(cachedTargets_.size(), stored.index + 1));
    cachedTargets_[stored.index].emplace_back(declared, target);
    return target;
}

} // namespace carob::detail
