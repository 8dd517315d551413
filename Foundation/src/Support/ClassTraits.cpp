#include "ClassTraits.h"

#include <carob/Foundation/Date.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

thread_local int nestingDepth = 0;

bool isLeafType(const Type& type) {
    switch (type.kind) {
    case TypeKind::optional: return type.form != TypeForm::owningPointer && isLeafType(*type.element);
    case TypeKind::record:
        return std::ranges::all_of(type.fields,
                                   [](const RecordField& field) { return isLeafType(*field.type); });
    case TypeKind::object:
        return type == typeOf<String>() || type == typeOf<Number>() || type == typeOf<Date>() ||
               type == typeOf<Decimal>() || type == typeOf<UUID>() || type == typeOf<URL>();
    default: return isFlat(type);
    }
}

bool overridesMethod(Class cls, const Site& site, const CachedMethodQuery& hasOwn) {
    return intercepts(cls, site) && hasOwn.get([&] {
        const Selector selector(site.name);
        return !cls.instancesRespondTo(selector) ||
               cls.implementationOf(selector) != Class::of<Object>().implementationOf(selector);
    });
}

} // namespace

constinit PerClass<ClassTraits> classTraits;

ClassTraits::ClassTraits(Class cls)
    : isClass(cls.isMetaclass()), isObject(!isClass && cls.isSubclassOf(Class::of<Object>())),
      hasIvars(!isClass && !cls.ivars().empty()) {
    using enum CollectionKind;
    for (const CollectionKind kind : {array, set, orderedSet, dictionary, countedSet}) {
        if (cls.isSubclassOf(getCollectionClass(kind, false))) {
            collection = kind;
            isMutableValue = cls.isSubclassOf(getCollectionClass(kind, true));
        }
    }
    for (Class ancestor = cls; ancestor; ancestor = ancestor.superclass()) {
        isEqualByValue |= findAttribute(ancestor.attributes(), EqualByValue::attribute.name) != nullptr;
    }
    isLeaf = hasIvars &&
             std::ranges::all_of(cls.ivars(), [](const Member& ivar) { return isLeafType(*ivar.type); });
    isMutableValue |= cls.isSubclassOf(MutableString::classObject());
}

bool intercepts(Class cls, const Site& site) {
    if (classTraits[cls].isClass || lookUp(cls.head(), site) == lookUp(Class::of<Object>().head(), site))
        return false;
    const Member* member = classTraits[cls].hasIvars ? cls.member(site.name) : nullptr;
    return !member || !member->isStored || !member->isProperty;
}

bool overridesCopy(Class cls) {
    return overridesMethod(cls, copySite, classTraits[cls].hasOwnCopy);
}

bool overridesIsEqual(Class cls) {
    return overridesMethod(cls, isEqualSite, classTraits[cls].hasOwnIsEqual);
}

NestingGuard::NestingGuard(const char* action) {
    if (nestingDepth >= limit)
        throw Error(ErrorCode::limitExceeded,
                    std::format("cannot {} values that nest more than {} deep", action, limit));
    ++nestingDepth;
}

NestingGuard::~NestingGuard() {
    --nestingDepth;
}

std::string_view classNameOf(Receiver object) {
    return object.isNil() ? "nil" : originalClassOf(object).name();
}

} // namespace carob::detail
