#include "UnobservedEdits.h"

#include <carob/Foundation.h>
#include <carob/Foundation/Measurement.h>

#include <algorithm>
#include <unordered_set>

namespace carob::detail {
namespace {

template <class... Types> bool isOneOfTypes(const Type& type) {
    return ((type == typeOf<Types>()) || ...);
}

class UnobservedEditSearch {
public:
    /// `declaredClass` is nil for a reference to any object.
    bool searchClassAndSubclasses(Class declaredClass) {
        // A class without members is a Foundation collection, an opaque class or an unrestricted base.
        if (!declaredClass || declaredClass.ivars().empty())
            return true;
        return std::ranges::any_of(allClasses_, [&](Class cls) {
            return cls.isSubclassOf(declaredClass) && visitedClasses_.insert(cls).second && searchClass(cls);
        });
    }

private:
    bool searchClass(Class cls) {
        return cls.instancesRespondTo("encodeWithCoder:") || overridesAutomaticNotification(cls) ||
               std::ranges::any_of(cls.ivars(), [&](const Member& ivar) {
                   return !ivar.isTransient && (!ivar.isProperty || ivar.isReadOnly ||
                                                ivar.attribute("manualNotice") || searchType(*ivar.type));
               });
    }

    static bool overridesAutomaticNotification(Class cls) {
        for (; cls && cls != Class::of<Object>(); cls = cls.superclass())
            for (const MethodInfo& method : cls.metaclass().methods())
                if (method.selector.name().starts_with("automaticallyNotifiesObservers"))
                    return true;
        return false;
    }

    bool searchType(const Type& type) {
        if (type.kind == TypeKind::weak || !visitedTypes_.insert(&type).second)
            return false;
        // A user's represented type may share its state, and a const `std::unique_ptr` has a mutable object.
        if ((type.kind == TypeKind::represented && type.form == TypeForm::standard) ||
            type.form == TypeForm::owningPointer)
            return true;
        if (type.kind == TypeKind::object)
            return !isOneOfTypes<String, Number, Decimal, Date, Data, URL, UUID, IndexSet, IndexPath, Locale,
                                 CharacterSet, DateInterval, Unit, Measurement>(type) &&
                   searchClassAndSubclasses(type.object->declaredClass());
        return (type.key && searchType(*type.key)) || (type.element && searchType(*type.element)) ||
               std::ranges::any_of(type.fields,
                                   [&](const RecordField& field) { return searchType(*field.type); });
    }

    const std::vector<Class> allClasses_ = Class::all();
    std::unordered_set<Class> visitedClasses_;
    std::unordered_set<const Type*> visitedTypes_;
};

} // namespace

bool allowsUnobservedEdits(Class modelClass) {
    return UnobservedEditSearch().searchClassAndSubclasses(modelClass);
}

} // namespace carob::detail
