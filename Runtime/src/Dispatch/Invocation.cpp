#include <carob/Runtime/Invocation.h>

#include "Classes/ClassData.h"
#include "InvocationAccess.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Conversion.h>

#include <algorithm>
#include <format>

namespace carob {

using detail::AnyValue;

/// The storage of an invocation that is a copy or has been modified.
struct [[gnu::visibility("hidden")]] Invocation::Owned {
    explicit Owned(std::size_t count) : values(count), arguments(count) {}
    Owned(const Owned&) = delete;
    ~Owned() { std::free(result); }

    Id target;
    std::vector<AnyValue> values;
    std::vector<detail::Argument> arguments;
    void* result = nullptr;
};

Invocation::Invocation(Selector selector, MethodSignature signature)
    : Invocation(detail::siteFor(selector, signature.data()), selector, nullptr, nullptr, nullptr) {
    if (selector.argumentCount() != argumentCount())
        throw Error(ErrorCode::invalidArgument,
                    std::format("the selector '{}' takes {} arguments, but the signature is {}",
                                selector.name(), selector.argumentCount(), signature.description()));
    for (std::size_t i = 0; i < argumentCount(); ++i) {
        owned().values[i] = AnyValue(*signature.argumentTypes()[i]);
        arguments_[i] = {owned_->values[i].get(), detail::Passing::modifiable};
    }
}

Invocation::Invocation(const Invocation& other)
    : Invocation(*other.site_, other.selector_, nullptr, nullptr, nullptr) {
    setTarget(other.target());
    for (std::size_t i = 0; i < argumentCount(); ++i)
        setArgumentValue(i, other.argumentValue(i));
    if (other.hasResult_)
        setResultValue(other.resultValue());
}

Invocation& Invocation::operator=(const Invocation& other) {
    if (this == &other)
        return *this;
    if (isBorrowed_)
        throw Error(ErrorCode::invalidState, "cannot assign over an invocation that is being sent");
    Invocation copy(other);
    std::swap(site_, copy.site_);
    std::swap(selector_, copy.selector_);
    std::swap(target_, copy.target_);
    std::swap(arguments_, copy.arguments_);
    std::swap(result_, copy.result_);
    std::swap(hasResult_, copy.hasResult_);
    std::swap(owned_, copy.owned_);
    return *this;
}

Invocation::Owned& Invocation::owned() {
    if (!owned_) {
        owned_ = new Owned(argumentCount());
        // From here on, changes do not affect the sender's array, which may be another invocation's.
        if (arguments_)
            std::copy_n(arguments_, argumentCount(), owned_->arguments.data());
        arguments_ = owned_->arguments.data();
    }
    return *owned_;
}

void* Invocation::emptyResultStorage() {
    const Type& type = *site_->signature->result;
    if (type.kind == TypeKind::none)
        return nullptr;
    if (std::exchange(hasResult_, false))
        type.destroy(result_);
    if (!result_) {
        result_ = owned().result = std::aligned_alloc(type.alignment, type.size);
        if (!result_)
            throw std::bad_alloc();
    }
    return result_;
}

void Invocation::releaseValues() noexcept {
    if (hasResult_ && result_)
        site_->signature->result->destroy(result_);
    delete owned_;
}

Id Invocation::target() const {
    if (detail::isInstance(target_))
        return detail::toInstance(target_);
    return {detail::Adopt{}, target_};
}

void Invocation::setTarget(Receiver target) {
    owned().target = target;
    target_ = target.word();
}

void Invocation::setSelector(Selector selector) {
    if (selector.argumentCount() != argumentCount())
        throw Error(ErrorCode::invalidArgument,
                    std::format("'{}' takes {} arguments, but the invocation of '{}' has {}", selector.name(),
                                selector.argumentCount(), selector_.name(), argumentCount()));
    site_ = &detail::siteFor(selector, *site_->signature);
    selector_ = selector;
}

AnyValue Invocation::converted(TypedValue value, const Type& type) {
    return AnyValue::build(
        type, [&](void* storage) { detail::convertValue(*value.type, value.address, type, storage); });
}

Invocation::TypedValue Invocation::argumentValue(std::size_t index) const {
    if (index >= argumentCount())
        throw Error(ErrorCode::outOfRange, std::format("'{}' has no argument {} (argument count {})",
                                                       selector_.name(), index, argumentCount()));
    return {site_->signature->arguments[index], arguments_[index].address};
}

Invocation::TypedValue Invocation::resultValue() const {
    if (!hasResult_)
        throw Error(ErrorCode::invalidState, std::format("'{}' has no result yet", selector_.name()));
    return {site_->signature->result, result_};
}

void Invocation::setArgumentValue(std::size_t index, TypedValue value) {
    Owned& storage = owned();
    AnyValue replacement = converted(value, *argumentValue(index).type);
    storage.values[index] = std::move(replacement);
    arguments_[index] = {storage.values[index].get(), detail::Passing::modifiable};
}

void Invocation::setResultValue(TypedValue value) {
    const Type& type = *site_->signature->result;
    if (type.kind != TypeKind::none) {
        const AnyValue result = converted(value, type);
        type.move(emptyResultStorage(), result.get());
    }
    hasResult_ = true;
}

void Invocation::moveResultValue(const Type& type, void* value) {
    if (type != *site_->signature->result)
        return setResultValue({&type, value});
    type.move(emptyResultStorage(), value);
    hasResult_ = true;
}

AnyValue Invocation::takeResultValue(const Type& type) {
    const TypedValue value = resultValue();
    AnyValue taken = *value.type == type
                         ? AnyValue::build(type, [&](void* storage) { type.move(storage, result_); })
                         : converted(value, type);
    hasResult_ = false;
    value.type->destroy(result_);
    return taken;
}

void Invocation::invokeWithTarget(Receiver target) {
    if (target.isNil())
        return;
    const Id materialized = target.instance() ? Id() : detail::materialize(target.word());
    Instance& object = *detail::toInstance(materialized.isNil() ? target.word() : materialized.word());
    detail::InvocationAccess::produceResult(
        *this, [&](void* result) { detail::dispatchPacked(*site_, object, arguments_, result); });
}

void Invocation::proceed() {
    if (!continuation_)
        throw Error(ErrorCode::invalidState,
                    "proceed() is only for the invocation that a hookInstead() hook receives");
    (*continuation_)();
}

std::string Invocation::description() const {
    const Id receiver = target();
    std::string text =
        receiver.isNil() ? std::format("-[nil {}]", selector_.name())
                         : detail::describeMessage(detail::getClassData(classOf(receiver)), selector_.name());
    for (std::size_t i = 0; i < argumentCount(); ++i) {
        const TypedValue value = argumentValue(i);
        text += i == 0 ? " (" : ", ";
        if (value.type->kind == TypeKind::selector)
            text += detail::getValueAt<const Selector>(value.address).name();
        else if (detail::valueSupport && value.type->kind < TypeKind::selector)
            text += detail::valueSupport->describe(*value.type, value.address);
        else
            text += value.type->name();
    }
    return argumentCount() == 0 ? text : text + ")";
}

void detail::InvocationAccess::buildDefaultResult(Invocation& call) {
    const Type& type = *call.site_->signature->result;
    if (type.kind == TypeKind::none)
        return;
    if (!type.construct)
        throw Error(ErrorCode::invalidState,
                    std::format("nothing set the result of '{}', and {} has no default value",
                                call.selector_.name(), type.name()));
    type.construct(call.result_);
}

} // namespace carob
