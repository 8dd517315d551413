#include "MethodTable.h"

#include "MethodCache.h"
#include "Registry.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/PerClass.h>

#include <algorithm>
#include <format>

namespace carob::detail {

constinit std::atomic<std::uint64_t> methodGeneration{1};

Selector getWildcardSelector() {
    static const Selector selector("*");
    return selector;
}

MethodRecord* findRecord(const ClassData& cls, Selector selector) noexcept {
    return cls.methods.find(selector.data().hash,
                            [&](const MethodRecord& record) { return record.selector == selector; });
}

MethodRecord& recordFor(ClassData& cls, Selector selector) {
    MethodRecord* record = findRecord(cls, selector);
    if (!record) {
        record = new MethodRecord(cls, selector);
        cls.methods.insert(record,
                           [](const MethodRecord& existing) { return existing.selector.data().hash; });
    }
    return *record;
}

ClassData* getNextSearchedClass(const ClassData& cls) noexcept {
    // A class object is only a header, so it cannot run the instance methods of a root class that has more.
    ClassData* next = cls.parent();
    const bool leavesMetaclasses =
        cls.instanceClass != nullptr && next != nullptr && next->instanceClass == nullptr;
    return leavesMetaclasses && next->layout.size != sizeof(Instance) ? nullptr : next;
}

const Body* findBody(const ClassData& cls, Selector selector) noexcept {
    for (const ClassData* level = &cls; level; level = getNextSearchedClass(*level))
        if (const MethodRecord* record = findRecord(*level, selector); record && record->body)
            return record->body.get();
    return nullptr;
}

RetiredBody setBody(ClassData& cls, Selector selector, const Body* body) {
    MethodRecord& record = recordFor(cls, selector);
    const bool isClosure = body != nullptr && body->destroy != nullptr;
    IntrusivePtr<Callback> holder;
    if (isClosure) {
        if (!record.closures.load(std::memory_order_relaxed))
            record.closures.store(new CallbackList, std::memory_order_release);
        holder = IntrusivePtr<Callback>(new ClosureHolder(*body));
        record.closures.load(std::memory_order_relaxed)->add(holder.get()).detach();
    }
    record.permanentBody.store(isClosure ? nullptr : body, std::memory_order_release);
    record.hasBody.store(body != nullptr, std::memory_order_release);
    RetiredBody retired(std::exchange(record.body, IntrusivePtr<const Body>(body)),
                        std::exchange(record.holder, holder));
    invalidate(cls, selector);
    methodGeneration.fetch_add(1, std::memory_order_release);
    return retired;
}

const Body* createBody(Function function, const Signature& signature, ClassData* selfClass,
                       std::ptrdiff_t offset) {
    // A replaced body may still be in a cache slot that a reader has loaded, so none is freed.
    static auto* bodies = new std::list<Body>;
    Body& body = bodies->emplace_back();
    body.function = function;
    body.signature = &signature;
    body.selfClass = selfClass;
    body.offset = offset;
    return &body;
}

void checkIsNotDirectGetter(ClassData& cls, Selector selector, const char* action) {
    const Member* member = Class(&cls).member(selector.name());
    if (member && member->getter && !member->isDynamic)
        throw Error(ErrorCode::invalidArgument,
                    std::format("cannot {} {}: the property is read without a message; declare it Dynamic",
                                action, describeMessage(cls, selector.name())));
}

void validateBody(ClassData& cls, Selector selector, const Body* body) {
    const auto reject = [&](ErrorCode code, std::string_view message) {
        throw Error(code, std::format("cannot set {}: {}", describeMessage(cls, selector.name()), message));
    };
    if (!body)
        reject(ErrorCode::nilValue, "the implementation is nil");
    else if (cls.isDisposed.load())
        reject(ErrorCode::invalidState, "the class has been disposed of");
    else if (body->selfClass && !Class(&cls).isSubclassOf(Class(body->selfClass)))
        reject(ErrorCode::invalidArgument,
               std::format("the implementation is for {}", Class(body->selfClass).name()));
    else if (body->signature->arguments.size() != selector.argumentCount())
        reject(ErrorCode::invalidArgument,
               std::format("the implementation takes {} arguments, but the selector has {} colons",
                           body->signature->arguments.size(), selector.argumentCount()));
    checkIsNotDirectGetter(cls, selector, "override");
}

} // namespace carob::detail

namespace carob {

using detail::getClassData;

std::vector<MethodInfo> Class::methods() const {
    std::vector<MethodInfo> list;
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    getClassData(*this).methods.forEach([&](const detail::MethodRecord& record) {
        if (record.body)
            list.push_back({record.selector, MethodSignature(record.body->signature)});
    });
    std::ranges::sort(list, {}, [](const MethodInfo& method) { return method.selector.name(); });
    return list;
}

bool Class::instancesRespondTo(Selector selector) const {
    return !signatureOf(selector).isNil();
}

MethodSignature Class::signatureOf(Selector selector) const {
    return MethodSignature(detail::findMethodSignature(getClassData(*this), selector));
}

Implementation Class::implementationOf(Selector selector) const {
    if (instancesRespondTo(selector)) {
        const detail::RuntimeGuard guard(detail::getRuntimeMutex());
        if (const detail::Body* body = detail::findBody(getClassData(*this), selector))
            return {body, selector};
    }
    detail::throwUnrecognizedSelector(getClassData(*this), selector);
}

bool Class::addMethod(Selector selector, const Implementation& implementation) const {
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    detail::validateBody(getClassData(*this), selector, implementation.body());
    if (detail::recordFor(getClassData(*this), selector).body)
        return false;
    detail::setBody(getClassData(*this), selector, implementation.body());
    detail::clearRealizationErrors();
    return true;
}

Implementation Class::replaceMethod(Selector selector, const Implementation& implementation) const {
    std::optional<detail::RetiredBody> retired;
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    detail::validateBody(getClassData(*this), selector, implementation.body());
    Implementation previous(detail::findBody(getClassData(*this), selector), selector);
    retired.emplace(detail::setBody(getClassData(*this), selector, implementation.body()));
    detail::clearRealizationErrors();
    return previous;
}

void Class::exchangeMethods(Selector first, Selector second) const {
    for (const Selector selector : {first, second})
        if (!instancesRespondTo(selector))
            detail::throwUnrecognizedSelector(getClassData(*this), selector);
    std::optional<detail::RetiredBody> retired[2];
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    detail::ClassData& cls = getClassData(*this);
    const detail::Body* firstBody = detail::findBody(cls, first);
    const detail::Body* secondBody = detail::findBody(cls, second);
    detail::validateBody(cls, first, secondBody);
    detail::validateBody(cls, second, firstBody);
    retired[0].emplace(detail::setBody(cls, first, secondBody));
    retired[1].emplace(detail::setBody(cls, second, firstBody));
}

} // namespace carob
