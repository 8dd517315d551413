#include <carob/Archiving/Uid.h>

#include <carob/Foundation/detail/Hashing.h>

namespace carob {

CAROB_DEFINE_CLASS(Uid, "Uid");

std::string Uid::descriptionBody() const {
    return "Uid(" + std::to_string(value_) + ")";
}

bool Uid::isEqualBody(const Id& other) const {
    return other.is<Uid>() && other.as<Uid>()->value_ == value_;
}

std::size_t Uid::hashBody() const {
    return detail::hashWord(value_);
}

Id Uid::copyBody() const {
    return this;
}

} // namespace carob
