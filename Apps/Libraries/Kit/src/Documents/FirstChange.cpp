#include "FirstChange.h"

#include <carob/Foundation/CollectionProxies.h>
#include <carob/Foundation/KeyValueCoding.h>

namespace carob::detail {

void FirstChange::store(const Change& change) noexcept {
    isRecording_ = false;
    const std::size_t count = change.elements().count;
    isElementCount_ = change.kind() != ChangeKind::setting;
    if (isElementCount_ && (count == 0 || change.kind() == ChangeKind::replacement))
        return;
    try {
        key_ = change.keyPath();
        if (!isElementCount_)
            savedFingerprint_ = hashOf(change.oldValue());
        else if (const std::size_t size = ArrayProxy(change.object(), key_).size();
                 change.kind() == ChangeKind::insertion)
            savedFingerprint_ = size - count;
        else
            savedFingerprint_ = size + count;
        object_ = change.object();
    } catch (...) { // NOLINT(bugprone-empty-catch): the document compares encodings instead.
    }
}

bool FirstChange::isStillInEffect() const noexcept {
    const Id object = object_.lock();
    try {
        return !object.isNil() && savedFingerprint_ != (isElementCount_ ? ArrayProxy(object, key_).size()
                                                                        : hashOf(valueForKey(object, key_)));
    } catch (...) {
        return false;
    }
}

} // namespace carob::detail
