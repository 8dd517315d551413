#include <carob/Foundation/Object.h>

#include "KeyValueCoding/Keys.h"
#include "Support/ClassTraits.h"

#include <carob/Foundation/CollectionProxies.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/detail/Hashing.h>
#include <carob/Runtime/Error.h>

#include <format>

namespace carob {

CAROB_DEFINE_CLASS(Object, "Object");
static_assert(sizeof(Object) == sizeof(Instance));

std::string Object::descriptionBody() const {
    return detail::formatDefaultDescription(*this);
}

bool Object::isEqualBody(const Id& other) const {
    return other.word() == detail::toWord(this) ||
           (detail::getClassTraits(this).isEqualByValue && isEqualByValue(this, other));
}

std::size_t Object::hashBody() const {
    return detail::getClassTraits(this).isEqualByValue ? hashByValue(this)
                                                       : detail::hashWord(detail::toWord(this));
}

Id Object::copyBody() const {
    return detail::copyIvars(*this);
}

int Object::compareBody(const Id& other) const {
    if (other.isNil())
        return carob::compare(this, other);
    throw Error(ErrorCode::unsupported, std::format("{} has no order; override compare", className()));
}

Dictionary Object::dictionaryWithValuesForKeys(const std::vector<std::string>& keys) const {
    return carob::dictionaryWithValuesForKeys(this, keys);
}

void Object::setValuesForKeys(const Dictionary& values) {
    carob::setValuesForKeys(this, values);
}

ArrayProxy Object::mutableArrayValueForKey(std::string_view key) {
    return {this, key};
}

SetProxy Object::mutableSetValueForKey(std::string_view key) {
    return {this, key};
}

Id Object::getKeyedValueBody(const std::string& key) const {
    return detail::getValueForKeyByDefault(this, key);
}

void Object::setKeyedValueBody(const Id& value, const std::string& key) {
    detail::setValueForKeyByDefault(this, key, value);
}

Id Object::valueForUndefinedKeyBody(const std::string& key) const {
    detail::throwUndefinedKey(this, key);
}

void Object::setValueForUndefinedKeyBody(const Id&, const std::string& key) {
    detail::throwUndefinedKey(this, key);
}

void Object::setNilValueForKeyBody(const std::string& key) {
    throw Error(ErrorCode::nilValue, std::format("this key of {} cannot be nil", className()),
                {.keyPath = escapeKey(key)});
}

bool Object::accessInstanceVariablesDirectlyBody(Class) {
    return true;
}

} // namespace carob
