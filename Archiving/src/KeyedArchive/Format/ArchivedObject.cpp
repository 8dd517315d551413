#include <carob/Archiving/ArchivedObject.h>
#include <carob/Archiving/ArchivedValues.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/detail/Collection.h>
#include <carob/Runtime/Error.h>

namespace carob {

CAROB_DEFINE_CLASS(ArchivedObject, "ArchivedObject");
CAROB_DEFINE_CLASS(ArchivedError, "ArchivedError");
CAROB_DEFINE_CLASS(ArchivedException, "ArchivedException");
CAROB_DEFINE_CLASS(ArchivedNotification, "ArchivedNotification");
CAROB_DEFINE_CLASS(ArchivedTimeZone, "ArchivedTimeZone");
CAROB_DEFINE_CLASS(ArchivedLocale, "ArchivedLocale");

ArchivedObject::ArchivedObject(ArchivedClass cls, std::vector<detail::ArchivedField> fields)
    : ArchivedObject(std::make_shared<const ArchivedClass>(std::move(cls)), std::move(fields)) {}

ArchivedObject::ArchivedObject(std::shared_ptr<const ArchivedClass> cls,
                               std::vector<detail::ArchivedField> fields)
    : class_(std::move(cls)), fields_(std::move(fields)) {}

std::size_t ArchivedObject::findFieldIndex(std::string_view key) const noexcept {
    std::size_t index = 0;
    while (index < fields_.size() && fields_[index].key != key)
        ++index;
    return index;
}

std::vector<std::string> ArchivedObject::keys() const {
    std::vector<std::string> result;
    result.reserve(fields_.size());
    for (const detail::ArchivedField& field : fields_)
        result.push_back(field.key);
    return result;
}

bool ArchivedObject::contains(std::string_view key) const noexcept {
    return findFieldIndex(key) < fields_.size();
}

Id ArchivedObject::get(std::string_view key) const {
    if (const std::size_t index = findFieldIndex(key); index < fields_.size())
        return fields_[index].value;
    if (key == "$class")
        return class_->name;
    throw Error(ErrorCode::undefinedKey, "this " + class_->name + " has no key '" + std::string(key) + "'");
}

void ArchivedObject::set(std::string_view key, const Id& value) {
    if (key == "$class")
        throw Error(ErrorCode::readOnly, "the class of an archived object cannot be changed");
    changeField(key, [&](std::string_view ownedKey) {
        if (const std::size_t index = findFieldIndex(ownedKey); index < fields_.size())
            fields_[index].value = value;
        else
            fields_.push_back({std::string(ownedKey), value, value.is<Number>() ? Id(true) : Id()});
    });
}

void ArchivedObject::changeField(std::string_view key, FunctionRef<void(std::string_view)> change) {
    const std::string ownedKey(key); // `key` may point into `fields_`.
    const Id self = this;            // An observer may release the last other reference.
    const std::string* outerKey = std::exchange(changingKey_, &ownedKey);
    try {
        willChangeValueForKey(ownedKey);
        change(ownedKey);
        didChangeValueForKey(ownedKey);
    } catch (...) {
        changingKey_ = outerKey;
        throw;
    }
    changingKey_ = outerKey;
}

bool ArchivedObject::remove(std::string_view key) {
    if (!contains(key))
        return false;
    changeField(key, [&](std::string_view ownedKey) {
        if (const std::size_t index = findFieldIndex(ownedKey); index < fields_.size())
            fields_.erase(fields_.begin() + static_cast<std::ptrdiff_t>(index));
    });
    return true;
}

// Nested objects and collections are abbreviated, so the size does not depend on the graph.
std::string ArchivedObject::descriptionBody() const {
    std::string text = class_->name + "(";
    for (const detail::ArchivedField& field : fields_) {
        text += (&field == fields_.data() ? "" : ", ") + field.key + ": ";
        if (field.value.is<ArchivedObject>())
            text += field.value.as<ArchivedObject>()->class_->name + "(...)";
        else if (detail::getCollectionKind(field.value) != detail::CollectionKind::none ||
                 (!field.value.isNil() && !classOf(field.value).ivars().empty()))
            text += std::string(originalClassOf(field.value).name()) + "(...)";
        else
            text += detail::describeValue(typeOf<Id>(), &field.value);
    }
    return text + ")";
}

Id ArchivedObject::copyBody() const {
    return make<ArchivedObject>(class_, fields_);
}

Id ArchivedObject::getKeyedValueBody(const std::string& key) const {
    return changingKey_ && *changingKey_ == key && !contains(key) ? Id() : get(key);
}

void ArchivedObject::setKeyedValueBody(const Id& value, const std::string& key) {
    set(key, value);
}

void ArchivedObject::visitReferencesBody(detail::ReferenceVisitor visit) const {
    for (const detail::ArchivedField& field : fields_)
        if (detail::isInstance(field.value.word()))
            visit(*detail::toInstance(field.value.word()), [&] { return field.key; });
}

} // namespace carob
