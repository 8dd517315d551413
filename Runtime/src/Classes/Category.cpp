#include <carob/Runtime/Category.h>

#include "ClassData.h"

#include <carob/Runtime/Associations.h>
#include <carob/Runtime/Root.h>
#include <carob/Runtime/detail/PerClass.h>
#include <carob/Runtime/detail/References.h>

namespace carob {

namespace detail {

struct AddedProperty {
    AssociationKey key;
    AnyValue initial;
};

/// One value of an added property. It never changes, so readers need no lock.
class AssociatedValue final : public Root {
    CAROB_CLASS(AssociatedValue, Root)
public:
    explicit AssociatedValue(AnyValue given) noexcept : value(std::move(given)) {}

    CAROB_METHOD(void, visitReferences, (ReferenceVisitor visit)) {
        forEachReference(*value.type(), value.get(), visit);
    }

    AnyValue value;
};

AnyValue loadAddedProperty(const AddedProperty& property, const Id& object) {
    const Ref<AssociatedValue> stored = associatedObject(object, property.key).as<AssociatedValue>();
    return stored ? stored->value : property.initial;
}

void storeAddedProperty(const AddedProperty& property, const Id& object, AnyValue value) {
    setAssociatedObject(object, property.key, make<AssociatedValue>(std::move(value)));
}

} // namespace detail

void Category::addMethod(Selector selector, const Implementation& implementation) const {
    class_.replaceMethod(selector, implementation);
}

void Category::addClassMethod(Selector selector, const Implementation& implementation) const {
    class_.metaclass().replaceMethod(selector, implementation);
}

const detail::AddedProperty& Category::declareProperty(std::string_view name,
                                                       detail::AnyValue initial) const {
    static auto* properties = new std::list<detail::AddedProperty>;
    detail::ClassData& cls = detail::getClassData(class_);
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    cls.addedProperties.append(
        detail::describeMember(cls, Selector(name).name(), *initial.type(), {}, false, true));
    detail::methodGeneration.fetch_add(1, std::memory_order_release);
    detail::AddedProperty& property = properties->emplace_back();
    property.initial = std::move(initial);
    return property;
}

} // namespace carob
