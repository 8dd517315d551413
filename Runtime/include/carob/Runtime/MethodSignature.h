#pragma once

/// \file
/// The types of a method.

#include <carob/Runtime/detail/Signature.h>

namespace carob {

/// The result and argument types of a method, or nil. The receiver and the selector are not arguments.
/// One word. Errors: on nil, the accessors throw nilValue.
class CAROB_EXPORT MethodSignature {
public:
    constexpr MethodSignature() noexcept = default;
    constexpr explicit MethodSignature(const detail::Signature* signature) noexcept : signature_(signature) {}

    /// Returns the signature of the function type `F`: `MethodSignature::of<int(const std::string&)>()`.
    template <class F> [[nodiscard]] static constexpr MethodSignature of() noexcept {
        return ofFunction(static_cast<F*>(nullptr));
    }

    /// Parses an Objective-C type encoding such as `v@:i`. It may name `void`, numbers, `*` (as
    /// `std::string`), `@`, `#` and `:`. Qualifiers and frame offsets are skipped.
    /// Errors: syntax or unsupported, with the offset.
    [[nodiscard]] static MethodSignature fromEncoding(std::string_view encoding);

    [[nodiscard]] const Type& resultType() const { return *data().result; }
    [[nodiscard]] std::span<const Type* const> argumentTypes() const { return data().arguments; }

    /// Returns the Objective-C type encoding, such as `v@:i`.
    [[nodiscard]] std::string encoding() const;

    /// Formats the signature as a function type, such as `void(int)`.
    [[nodiscard]] std::string description() const;

    [[nodiscard]] bool isNil() const noexcept { return signature_ == nullptr; }
    explicit operator bool() const noexcept { return !isNil(); }
    [[nodiscard]] const detail::Signature& data() const;

    bool operator==(const MethodSignature& other) const noexcept;

private:
    template <class R, class... A> static constexpr MethodSignature ofFunction(R (*)(A...)) noexcept {
        return MethodSignature(&detail::signature<detail::Decayed<R>, detail::Decayed<A>...>);
    }

    const detail::Signature* signature_ = nullptr;
};

/// One method of a class.
struct MethodInfo {
    Selector selector;
    MethodSignature signature;
};

} // namespace carob
