#pragma once

/// \file
/// The interface through which a class declaration describes itself to the runtime.

#include <carob/Runtime/detail/Accessors.h>

namespace carob::detail {

/// The C++ layout and lifetime functions of a class.
struct ClassLayout {
    std::size_t size = 0;
    std::size_t dataSize = 0; ///< Without tail padding; 0 if the class has virtual functions.
    std::size_t alignment = 1;
    std::ptrdiff_t headerOffset = 0;
    void (*construct)(void* memory) = nullptr;          ///< Null without a default constructor.
    std::size_t (*destroy)(Instance& object) = nullptr; ///< Returns the size, with any extra bytes.
};

/// Receives the members of a declaration. Only the runtime creates one.
class CAROB_EXPORT ClassDescription {
public:
    /// The first call. `superclass` is null for Root.
    virtual void begin(ClassRecord* superclass, const ClassLayout& layout,
                       std::span<const Attribute> attributes) = 0;

    /// Adds an ivar, or a property if `accessors` is not null. `offset` is from the start of the C++ class.
    virtual void addStored(std::string_view name, const Type& type, std::size_t offset,
                           std::span<const Attribute> attributes, const Accessors* accessors) = 0;

    virtual void addComputed(std::string_view name, const Type& type,
                             std::span<const Attribute> attributes) = 0;
    virtual void addMethod(std::string_view selector, const Signature& signature, Function function,
                           bool isClassMethod) = 0;

protected:
    ~ClassDescription() = default;
};

/// Returns the object that contains `member`. `Tag` is the type that the member's macro declares.
template <class Tag> [[gnu::always_inline]] inline Instance* getMemberOwner(const void* member) noexcept {
    auto* bytes = static_cast<std::byte*>(const_cast<void*>(member));
    return &static_cast<Instance&>(*reinterpret_cast<typename Tag::Owner*>(bytes - Tag::offset()));
}

} // namespace carob::detail
