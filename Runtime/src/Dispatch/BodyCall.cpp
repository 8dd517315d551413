#include "BodyCall.h"

#include "MessageConverter.h"

#include <format>

namespace carob::detail {

namespace {

void callExactly(const Body& body, Selector selector, Instance& self, const Argument* arguments,
                 void* result) {
    const BoundClosure bound{{body.function}, &body, selector};
    body.signature->call(body.destroy ? static_cast<const Imp*>(&bound) : &body, &self, arguments, result);
}

[[gnu::noinline]] void callConverting(const Body& body, Selector selector, Instance& self,
                                      const Signature& sender, const Argument* arguments, void* result) {
    const Signature& method = *body.signature;
    MessageConverter converter(self, selector, method.arguments.size());
    const bool expectsResult = sender.result->kind != TypeKind::none;
    const bool returnsResult = method.result->kind != TypeKind::none;
    if (sender.arguments.size() != method.arguments.size() ||
        (expectsResult && !returnsResult && *sender.result != typeOf<Id>()))
        converter.fail(ErrorCode::typeMismatch, std::format("the method is {}, and was sent as {}",
                                                            MethodSignature(&method).description(),
                                                            MethodSignature(&sender).description()));

    Argument* passed = converter.arguments();
    for (std::size_t i = 0; i < method.arguments.size(); ++i) {
        if (*sender.arguments[i] == *method.arguments[i])
            passed[i] = arguments[i];
        else
            converter.convertArgument(i, *sender.arguments[i], arguments[i].address, *method.arguments[i]);
    }

    if (!returnsResult || *sender.result == *method.result) {
        callExactly(body, selector, self, passed, result);
        if (expectsResult && !returnsResult)
            sender.result->construct(result);
        return;
    }
    const AnyValue methodResult = AnyValue::build(
        *method.result, [&](void* storage) { callExactly(body, selector, self, passed, storage); });
    if (expectsResult)
        converter.convertResult(methodResult, *sender.result, result);
}

} // namespace

void callBody(const Body& body, Selector selector, Instance& self, const Signature& senderTypes,
              const Argument* arguments, void* result) {
    if (body.signature == &senderTypes)
        callExactly(body, selector, self, arguments, result);
    else
        callConverting(body, selector, self, senderTypes, arguments, result);
}

void throwBadPassing(const Type& type, Passing needed) {
    throw Error(
        ErrorCode::typeMismatch,
        needed == Passing::modifiable
            ? std::format("the method changes its {} argument, and the sender's is const", type.name())
            : std::format("the method takes its {} argument by value, which cannot be copied; move it",
                          type.name()));
}

} // namespace carob::detail

namespace carob {

Implementation::Caller::Caller(const Implementation& implementation, Receiver receiver,
                               const detail::Signature& types)
    : body(implementation.body_), selector(implementation.selector_), signature(types) {
    if (!body || receiver.isNil())
        throw Error(ErrorCode::nilValue,
                    body ? "cannot call an implementation on nil" : "cannot call a nil implementation");
    self = Id(detail::Adopt{}, detail::retainAsKindOf(receiver, Class(body->selfClass)));
    function = types.packer();
    handle = [](const Adapter& adapter, Instance* object, detail::Argument* arguments, void* result) {
        const auto& caller = static_cast<const Caller&>(adapter);
        detail::callBody(*caller.body, caller.selector, *object, caller.signature, arguments, result);
    };
    if (!body->destroy && body->signature == &types)
        imp = body.get();
}

} // namespace carob
