#pragma once

#include "Classes/ClassData.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Conversion.h>

namespace carob::detail {

/// Converts the values of one message, keeps the converted arguments, and names the message in any error.
class MessageConverter {
public:
    MessageConverter(const Instance& self, Selector selector, std::size_t argumentCount)
        : class_(getRealClass(self)), selector_(selector) {
        if (argumentCount > inlineCount) [[unlikely]] {
            heapValues_ = std::make_unique<AnyValue[]>(argumentCount);
            heapArguments_ = std::make_unique<Argument[]>(argumentCount);
        }
    }

    [[nodiscard]] Argument* arguments() noexcept {
        return heapArguments_ ? heapArguments_.get() : inlineArguments_;
    }

    /// Converts `value` to type `to`, and stores it as `arguments()[index]`.
    void convertArgument(std::size_t index, const Type& from, const void* value, const Type& to) {
        AnyValue& converted = heapValues_ ? heapValues_[index] : inlineValues_[index];
        try {
            converted.emplace(to, [&](void* storage) { convertValue(from, value, to, storage); });
        } catch (const Error& error) {
            fail(error.code(), "argument " + std::to_string(index + 1) + ": " + error.what());
        }
        arguments()[index] = {converted.get(), Passing::expiring};
    }

    /// Converts `result` to type `to`, in the uninitialized `storage`.
    void convertResult(const AnyValue& result, const Type& to, void* storage) const {
        try {
            convertValue(*result.type(), result.get(), to, storage);
        } catch (const Error& error) {
            fail(error.code(), std::string("the result: ") + error.what());
        }
    }

    [[noreturn, gnu::cold]] void fail(ErrorCode code, const std::string& message) const {
        throw Error(code, describeMessage(class_, selector_.name()) + ": " + message);
    }

private:
    static constexpr std::size_t inlineCount = 4;

    const ClassData& class_;
    Selector selector_;
    AnyValue inlineValues_[inlineCount];
    Argument inlineArguments_[inlineCount];
    std::unique_ptr<AnyValue[]> heapValues_;
    std::unique_ptr<Argument[]> heapArguments_;
};

} // namespace carob::detail
