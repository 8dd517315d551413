#include <carob/Runtime/Class.h>

#include "ClassData.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/Make.h>
#include <carob/Runtime/detail/ClassAccess.h>
#include <carob/Runtime/detail/PerClass.h>

#include <format>

namespace carob {

using detail::ClassData;
using detail::getClassData;

std::string_view Class::name() const {
    return getClassData(*this).name;
}

Class Class::superclass() const {
    return Class(getClassData(*this).superclass);
}

Class Class::metaclass() const {
    return Class(&getClassData(*this).meta());
}

bool Class::isMetaclass() const {
    return getClassData(*this).instanceClass != nullptr;
}

std::size_t Class::instanceSize() const {
    return getClassData(*this).layout.size;
}

bool Class::hasVirtualFunctions() const {
    return getClassData(*this).layout.dataSize == 0;
}

bool Class::isSubclassOf(Class other) const noexcept {
    for (const detail::ClassHead* level = head_; level; level = level->superclass)
        if (level == other.head_)
            return true;
    return false;
}

std::span<const Attribute> Class::attributes() const {
    return getClassData(*this).attributes;
}

std::span<const Member> Class::ivars() const {
    return getClassData(*this).ivars;
}

std::vector<const Member*> Class::properties() const {
    std::vector<const Member*> all = getClassData(*this).properties;
    for (const ClassData* level = &getClassData(*this); level; level = level->parent())
        level->addedProperties.forEach([&](const Member& added) { all.push_back(&added); });
    return all;
}

const Member* Class::member(std::string_view name) const {
    const ClassData& cls = getClassData(*this);
    if (const auto found = cls.members.find(name); found != cls.members.end())
        return found->second;
    for (const ClassData* level = &cls; level; level = level->parent())
        if (const Member* found =
                level->addedProperties.find([&](const Member& added) { return added.name == name; }))
            return found;
    return nullptr;
}

void Class::addProtocol(Protocol protocol) const {
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    detail::adoptProtocol(getClassData(*this), protocol);
}

std::vector<Protocol> Class::protocols() const {
    std::vector<Protocol> all;
    getClassData(*this).protocols.forEach([&](Protocol adopted) { all.push_back(adopted); });
    return all;
}

bool Class::conformsTo(Protocol protocol) const {
    for (const ClassData* level = &getClassData(*this); level; level = level->parent())
        if (level->protocols.find([&](Protocol adopted) { return adopted.conformsTo(protocol); }))
            return true;
    return false;
}

bool Class::canInstantiate() const {
    const ClassData& cls = getClassData(*this).originalClass();
    return cls.layout.construct != nullptr && !cls.isDisposed.load(std::memory_order_relaxed);
}

namespace {

/// Adds a built class's ivars to an object of its declared ancestor, and moves the object to it.
void completeBuiltInstance(Instance& object, ClassData& cls) {
    const std::span<const Member> ivars = cls.builtIvars();
    std::size_t built = 0;
    cls.builtInstances.fetch_add(1);
    try {
        if (cls.isDisposed.load())
            throw Error(ErrorCode::unsupported,
                        std::format("cannot instantiate {}: it has been disposed of", cls.name));
        for (; built < ivars.size(); ++built)
            detail::constructCopy(*ivars[built].type, detail::addressOf(object, ivars[built].offset),
                                  cls.initialValues[built].get());
    } catch (...) {
        while (built-- > 0)
            ivars[built].type->destroy(detail::addressOf(object, ivars[built].offset));
        cls.builtInstances.fetch_sub(1);
        throw;
    }
    detail::reclass(object, &cls);
}

} // namespace

Id Class::instantiate() const {
    ClassData& cls = getClassData(*this).originalClass();
    if (!canInstantiate())
        throw Error(
            ErrorCode::unsupported,
            std::format("cannot instantiate {}: {}", cls.name,
                        cls.isDisposed.load() ? "it has been disposed of" : "it has no default constructor"));
    if (!detail::isFullyInitialized(cls))
        detail::ensureInitialized(cls);
    Id object;
    {
        detail::Construction construction(cls.layout.size, cls.layout.alignment);
        cls.layout.construct(construction.memory());
        object = Id(detail::Adopt{}, construction.finish());
    }
    if (cls.origin == ClassData::Origin::built)
        completeBuiltInstance(*detail::toInstance(object.word()), cls);
    if (detail::isCountingInstances.load(std::memory_order_relaxed))
        detail::countInstance(*detail::toInstance(object.word()));
    return object;
}

std::size_t detail::assignClassSlot(std::atomic<std::size_t>& slot) {
    static std::size_t lastSlot = 0;
    const RuntimeGuard guard(getRuntimeMutex());
    if (slot.load(std::memory_order_relaxed) == 0) {
        if (lastSlot + 1 == classSlotCount)
            throw Error(ErrorCode::limitExceeded, "every per-class slot is taken");
        slot.store(++lastSlot, std::memory_order_relaxed);
    }
    return slot.load(std::memory_order_relaxed);
}

} // namespace carob
