#include <carob/Notifications/Notification.h>

#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/Weak.h>

namespace carob {

void detail::throwEmptyNotificationName() {
    throw Error(ErrorCode::invalidArgument, "a notification needs a name");
}

detail::PayloadType::PayloadType(const Type& described, std::shared_ptr<const void> (*copier)(const void*))
    : info(described.info), name(described.name()), nameHash(hashBytes(name)),
      isLocal(std::string_view(info->name()).contains("_GLOBAL__N")), copy(copier) {}

struct [[gnu::visibility("hidden")]] Notification::Owned {
    std::string name;
    Id sender;
    detail::WeakHandle deallocatingSender; // Keeps its address from being reused.
    Dictionary userInfo;
    std::shared_ptr<const void> payload;
};

Notification::Notification(std::string_view name, Receiver sender, const Dictionary& userInfo)
    : Notification(name, sender.word(), &userInfo) {
    if (name.empty())
        detail::throwEmptyNotificationName();
    own();
}

Notification::Notification(const Notification& other)
    : name_(other.name_), sender_(other.sender_), userInfo_(other.userInfo_), type_(other.type_),
      payload_(other.payload_), owned_(other.owned_) {
    if (!owned_)
        own();
}

Notification& Notification::operator=(const Notification& other) {
    Notification copy(other);
    name_ = copy.name_;
    sender_ = copy.sender_;
    userInfo_ = copy.userInfo_;
    type_ = copy.type_;
    payload_ = copy.payload_;
    owned_.swap(copy.owned_);
    return *this;
}

void Notification::own() {
    auto owned = std::make_shared<Owned>();
    name_ = owned->name = name_;
    owned->sender = sender();
    if (owned->sender.isNil())
        owned->deallocatingSender = detail::WeakHandle(sender_);
    if (userInfo_)
        userInfo_ = &(owned->userInfo = *userInfo_);
    if (type_)
        payload_ = (owned->payload = type_->copy(payload_)).get();
    owned_ = std::move(owned);
}

} // namespace carob
