#pragma once

/// \file
/// What a notification center passes to its observers.

#include <carob/Foundation/Dictionary.h>

#include <memory>
#include <typeinfo>

namespace carob {

namespace detail {

class RepeatedNotification;

/// A struct that is posted as a notification.
struct PayloadType {
    CAROB_EXPORT PayloadType(const Type& described, std::shared_ptr<const void> (*copier)(const void*));

    /// Two types in unnamed namespaces may share a name, and one type has a record in each shared library.
    [[nodiscard]] bool isSame(const PayloadType& other) const noexcept {
        return this == &other || (!isLocal && *info == *other.info);
    }

    const std::type_info* info;
    std::string name;
    std::size_t nameHash;
    bool isLocal;
    std::shared_ptr<const void> (*copy)(const void*);
};

/// Any copyable struct that is neither text nor an object.
template <class T>
concept Payload =
    std::is_class_v<T> && std::is_copy_constructible_v<T> &&
    !std::is_convertible_v<const T&, std::string_view> && !std::is_convertible_v<const T&, Receiver>;

template <class T> const PayloadType& payloadType() {
    static const auto* const type =
        new PayloadType(typeOf<T>(), [](const void* value) -> std::shared_ptr<const void> {
            return std::make_shared<T>(*static_cast<const T*>(value));
        });
    return *type;
}

} // namespace detail

/// An event, with a name, an optional sender, and either user info or a struct payload.
///
/// Ownership: the one that a handler receives borrows the poster's values. A copy, like one that you
/// construct, owns them and keeps its sender alive, unless the sender is already being destroyed. Threads:
/// immutable, and safe from any thread.
class CAROB_EXPORT Notification {
public:
    /// Creates a named notification. Errors: invalidArgument for an empty `name`.
    explicit Notification(std::string_view name, Receiver sender = nullptr, const Dictionary& userInfo = {});

    /// Creates a typed notification, whose name is the name of the struct.
    template <detail::Payload T>
    [[nodiscard]] static Notification of(const T& payload, Receiver sender = nullptr) {
        const Notification borrowed(detail::payloadType<T>(), &payload, sender);
        return {borrowed};
    }

    Notification(const Notification& other);
    Notification& operator=(const Notification& other);
    ~Notification() = default;

    [[nodiscard]] std::string_view name() const noexcept { return name_; }

    /// Returns the sender; nil if there is none, or if it posted from its destructor.
    [[nodiscard]] Id sender() const noexcept {
        const bool isDeallocating =
            detail::isInstance(sender_) && !detail::Header::tryRetain(*detail::toInstance(sender_));
        return {detail::Adopt{}, isDeallocating ? 0 : sender_};
    }

    [[nodiscard]] Dictionary userInfo() const { return userInfo_ ? *userInfo_ : Dictionary(); }

    /// Returns the payload of a typed notification, or null if it is not a `T`.
    template <detail::Payload T> [[nodiscard]] const T* payload() const {
        return type_ && type_->isSame(detail::payloadType<T>()) ? static_cast<const T*>(payload_) : nullptr;
    }

    [[nodiscard]] bool isTyped() const noexcept { return type_ != nullptr; }

    /// Returns the sender's identity, which is available even when sender() is nil.
    [[nodiscard]] detail::Word senderWord() const noexcept { return sender_; }

private:
    friend class NotificationCenter;
    friend class detail::RepeatedNotification;
    struct Owned;

    Notification(std::string_view name, detail::Word sender, const Dictionary* userInfo) noexcept
        : name_(name), sender_(sender), userInfo_(userInfo) {}
    Notification(const detail::PayloadType& type, const void* payload, Receiver sender) noexcept
        : name_(type.name), sender_(sender.word()), type_(&type), payload_(payload) {}

    void own();

    std::string_view name_;
    detail::Word sender_ = 0;
    const Dictionary* userInfo_ = nullptr;
    const detail::PayloadType* type_ = nullptr;
    const void* payload_ = nullptr;
    std::shared_ptr<const Owned> owned_;
};

namespace detail {
[[noreturn]] CAROB_EXPORT void throwEmptyNotificationName();
}

} // namespace carob
