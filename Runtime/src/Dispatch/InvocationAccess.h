#pragma once

#include <carob/Runtime/Invocation.h>

namespace carob::detail {

/// The runtime's access to the private members of an Invocation.
struct InvocationAccess {
    static Invocation borrow(const Site& site, Selector selector, Instance* target, Argument* arguments,
                             void* result) noexcept {
        return {site, selector, target, arguments, result};
    }

    static Argument* arguments(const Invocation& call) noexcept { return call.arguments_; }

    /// Stops methods from moving out of the arguments, so that they can be read afterwards or sent again.
    static void preserveArguments(Invocation& call) noexcept {
        const std::span<const Type* const> types = call.site_->signature->arguments;
        for (std::size_t i = 0; i < types.size(); ++i)
            if (call.arguments_[i].passing == Passing::expiring && types[i]->copy)
                call.arguments_[i].passing = Passing::modifiable;
    }

    /// Replaces the result with the one that `build` constructs.
    template <class Build> static void produceResult(Invocation& call, Build build) {
        build(call.emptyResultStorage());
        call.hasResult_ = true;
    }

    /// Leaves a result in the sender's storage, for the sender to destroy.
    static void transferResult(Invocation& call) {
        if (!call.hasResult_)
            buildDefaultResult(call);
        call.hasResult_ = false;
    }

    static const FunctionRef<void()>*& continuation(Invocation& call) noexcept { return call.continuation_; }

private:
    static void buildDefaultResult(Invocation& call);
};

} // namespace carob::detail
