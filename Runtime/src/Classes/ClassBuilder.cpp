#include <carob/Runtime/ClassBuilder.h>

#include "MethodTable.h"
#include "Registry.h"

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>

namespace carob {

using detail::ClassData;

ClassBuilder::ClassBuilder(std::string_view name, Class superclass) : name_(name), superclass_(superclass) {}

ClassBuilder& ClassBuilder::addMethod(Selector selector, Implementation implementation) {
    methods_.push_back({selector, std::move(implementation), false});
    return *this;
}

ClassBuilder& ClassBuilder::addClassMethod(Selector selector, Implementation implementation) {
    methods_.push_back({selector, std::move(implementation), true});
    return *this;
}

ClassBuilder& ClassBuilder::addProtocol(Protocol protocol) {
    protocols_.push_back(protocol);
    return *this;
}

namespace {

/// Removes the methods that `cls` and its metaclass define, and marks both as disposed of.
void retireMethods(ClassData& cls, std::vector<detail::RetiredBody>& retired) {
    for (ClassData* side : {&cls, &cls.meta()}) {
        side->isDisposed.store(true);
        side->methods.forEach([&](const detail::MethodRecord& record) {
            retired.push_back(detail::setBody(*side, record.selector, nullptr));
        });
    }
}

/// Extends `layout` by one ivar of `type`, and returns the ivar's offset from the Instance base.
std::ptrdiff_t growLayout(detail::ClassLayout& layout, const Type& type) noexcept {
    const std::size_t start = (layout.size + type.alignment - 1) / type.alignment * type.alignment;
    layout.size = start + type.size;
    layout.alignment = std::max(layout.alignment, type.alignment);
    return static_cast<std::ptrdiff_t>(start) - layout.headerOffset;
}

} // namespace

Class ClassBuilder::registerClass() const {
    ClassData& superclass = detail::getClassData(superclass_).originalClass();
    std::vector<detail::RetiredBody> retired;
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    if (name_.empty() || superclass.instanceClass || superclass.isDisposed.load())
        throw Error(
            ErrorCode::invalidArgument,
            name_.empty()
                ? "a class needs a name"
                : std::format("{} cannot extend a metaclass or a class that has been disposed of", name_));
    detail::checkNameIsFree(name_);
    ClassData& cls = detail::allocateClassPair(name_, &superclass, ClassData::Origin::built);
    try {
        for (const PendingMember& member : members_) {
            const Type& type = *member.initial.type();
            detail::addStoredMember(cls, Selector(member.name).name(), type, growLayout(cls.layout, type),
                                    member.attributes, member.accessors ? &*member.accessors : nullptr);
            cls.initialValues.push_back(member.initial);
        }
        detail::indexMembers(cls);
        for (const PendingMethod& method : methods_) {
            ClassData& owner = method.isClassMethod ? cls.meta() : cls;
            detail::validateBody(owner, method.selector, method.implementation.body());
            retired.push_back(detail::setBody(owner, method.selector, method.implementation.body()));
        }
        for (const Protocol protocol : protocols_)
            detail::adoptProtocol(cls, protocol);
    } catch (...) {
        retireMethods(cls, retired);
        throw;
    }
    detail::attachClassPair(cls);
    detail::addBuiltClass(cls);
    return Class(&cls);
}

void disposeClass(Class cls) {
    ClassData& data = detail::getClassData(cls);
    std::vector<detail::RetiredBody> retired;
    std::vector<detail::AnyValue> initialValues;
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    if (data.origin != ClassData::Origin::built || data.instanceClass)
        throw Error(ErrorCode::invalidArgument,
                    std::format("cannot dispose of {}: no ClassBuilder created it", data.name));
    // instantiate() counts its object before it reads the flag, so one of the two sees the other.
    if (data.isDisposed.exchange(true))
        return;
    const bool hasSubclasses = std::ranges::any_of(data.subclasses, [](const ClassData* subclass) {
        return subclass->origin == ClassData::Origin::built && !subclass->isDisposed.load();
    });
    if (hasSubclasses || data.builtInstances.load() != 0) {
        data.isDisposed.store(false);
        throw Error(ErrorCode::invalidState, std::format("cannot dispose of {}: it has {}", data.name,
                                                         hasSubclasses ? "subclasses" : "instances"));
    }
    retireMethods(data, retired);
    initialValues.swap(data.initialValues);
    detail::removeBuiltClass(data);
}

} // namespace carob
