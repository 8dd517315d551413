#include "Forwarding.h"
#include "MessageConverter.h"

#include <format>

namespace carob {

Id sendBoxed(Receiver receiver, Selector selector, std::span<const Id> arguments) {
    if (receiver.isNil())
        return {};
    const Id retained = receiver.instance() ? Id(receiver) : detail::materialize(receiver.word());
    Instance& self = *detail::toInstance(retained.word());
    const MethodSignature signature = detail::findBoxedSendSignature(self, selector);
    if (!signature)
        return {};

    const detail::Signature& types = signature.data();
    if (types.arguments.size() != arguments.size())
        throw Error(ErrorCode::invalidArgument,
                    std::format("{} takes {} arguments, and was sent {}",
                                detail::describeMessage(detail::getRealClass(self), selector.name()),
                                types.arguments.size(), arguments.size()));
    detail::MessageConverter converter(self, selector, arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
        converter.convertArgument(i, typeOf<Id>(), &arguments[i], *types.arguments[i]);

    const auto run = [&](void* result) {
        detail::dispatchPacked(detail::siteFor(selector, types), self, converter.arguments(), result);
    };
    Id boxed;
    if (types.result->kind == TypeKind::none)
        run(nullptr);
    else
        converter.convertResult(detail::AnyValue::build(*types.result, run), typeOf<Id>(), &boxed);
    return boxed;
}

} // namespace carob
