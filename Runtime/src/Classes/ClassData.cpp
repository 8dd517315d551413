#include "ClassData.h"

#include "MethodTable.h"

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

/// Whether the root class has the method, as Object has `description` and `hash`.
bool isRootMethod(const ClassData& cls, Selector selector) noexcept {
    const ClassData* root = &cls;
    while (root->parent())
        root = root->parent();
    return findBody(*root, selector) != nullptr;
}

} // namespace

ClassData& getClassData(Class cls) {
    if (!cls)
        throw Error(ErrorCode::nilValue, "the class is nil");
    return static_cast<ClassData&>(*cls.head());
}

ClassData& allocateClassPair(std::string name, ClassData* superclass, ClassData::Origin origin) {
    // An invalid declaration leaves its pair here too, because cached bodies may point to it.
    static auto* classes = new std::list<ClassData>;
    ClassData& cls = classes->emplace_back();
    ClassData& meta = classes->emplace_back();
    cls.name = meta.name = std::move(name);
    cls.origin = meta.origin = origin;
    meta.instanceClass = &cls;
    meta.layout.size = sizeof(Instance);
    cls.superclass = superclass;
    meta.superclass = superclass ? &superclass->meta() : &cls;
    Header::isa(cls).store(&meta, std::memory_order_relaxed);
    Header::isa(meta).store(superclass ? &superclass->meta().meta() : &meta, std::memory_order_relaxed);
    if (superclass) {
        cls.layout = superclass->layout;
        cls.ivars = superclass->ivars;
        cls.initialValues = superclass->initialValues;
        cls.needsDealloc.store(superclass->needsDealloc.load());
        if (origin != ClassData::Origin::declared)
            cls.declared = superclass->declared;
    }
    return cls;
}

void attachClassPair(ClassData& cls) {
    for (ClassData* side : {&cls, &cls.meta()})
        if (side->parent())
            side->parent()->subclasses.push_back(side);
}

Member describeMember(ClassData& cls, std::string_view name, const Type& type,
                      std::span<const Attribute> attributes, bool isStored, bool isProperty) {
    const auto hasName = [&](const Member& other) { return other.name == name; };
    // A computed property may override an inherited one that is read by message.
    const Member* inherited = cls.parent() ? Class(cls.parent()).member(name) : nullptr;
    const bool overrides =
        inherited != nullptr && inherited->isDynamic && !isStored && *inherited->type == type;
    if (!overrides && (inherited || cls.members.contains(name) || cls.addedProperties.find(hasName)))
        throw Error(ErrorCode::invalidArgument,
                    std::format("{} already has or inherits a member named '{}'", cls.name, name));
    Member member{.name = name,
                  .type = &type,
                  .attributes = attributes,
                  .isStored = isStored,
                  .isProperty = isProperty};
    const auto has = [&](const Attribute& attribute) { return member.attribute(attribute.name) != nullptr; };
    member.isTransient = has(Transient::attribute);
    member.isReadOnly = has(ReadOnly::attribute);
    member.isCopy = has(Copy::attribute);
    member.isAtomic = has(Atomic::attribute);
    member.isDynamic = has(Dynamic::attribute) || !isStored;
    // A property called `description` or `hash` is only data, and does not override the root class's method.
    if (isProperty && (member.isDynamic || !isRootMethod(cls, name)))
        member.getter = name;
    if (isProperty && !member.isReadOnly)
        member.setter = Selector::setterFor(name);
    return member;
}

void addStoredMember(ClassData& cls, std::string_view name, const Type& type, std::ptrdiff_t offset,
                     std::span<const Attribute> attributes, const Accessors* accessors) {
    Member member = describeMember(cls, name, type, attributes, true, accessors != nullptr);
    member.offset = offset;
    if (member.getter)
        setBody(cls, *member.getter,
                createBody(accessors->getter, *accessors->getterSignature, &cls, offset));
    if (member.setter)
        setBody(cls, *member.setter,
                createBody(accessors->setter, *accessors->setterSignature, &cls, offset));
    cls.ivars.push_back(member);
    cls.members.emplace(name, nullptr);
}

void addComputedMember(ClassData& cls, std::string_view name, const Type& type,
                       std::span<const Attribute> attributes) {
    cls.computed.push_back(describeMember(cls, name, type, attributes, false, true));
    cls.members.emplace(name, nullptr);
}

void indexMembers(ClassData& cls) {
    std::size_t inheritedIvars = 0;
    cls.members.clear();
    if (const ClassData* superclass = cls.parent()) {
        cls.members = superclass->members;
        cls.properties = superclass->properties;
        inheritedIvars = superclass->ivars.size();
    }
    const auto add = [&](const Member& member) {
        if (cls.members.emplace(member.name, &member).second && member.isProperty)
            cls.properties.push_back(&member);
    };
    std::ranges::for_each(std::span(cls.ivars).subspan(inheritedIvars), add);
    std::ranges::for_each(cls.computed, add);
}

void adoptProtocol(ClassData& cls, Protocol protocol) {
    for (const ProtocolMethod& method : protocol.methods())
        if (method.isRequired && !findBody(cls, method.selector))
            throw Error(ErrorCode::invalidArgument,
                        std::format("{} cannot adopt {}: it lacks the required method '{}'", cls.name,
                                    protocol.name(), method.selector.name()));
    if (!cls.protocols.find([&](Protocol adopted) { return adopted == protocol; }))
        cls.protocols.append(protocol);
}

std::string describeMessage(const ClassData& cls, std::string_view selector) {
    return std::format("{}[{} {}]", cls.instanceClass ? '+' : '-', cls.originalClass().name, selector);
}

} // namespace carob::detail
