// The non-inline functions of Id, Ref and Receiver.

#include "ClassData.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Conversion.h>

#include <format>

namespace carob::detail {

constinit const ValueSupport* valueSupport = nullptr;

// Only Foundation creates immediates, so valueSupport is set wherever there is one.

Class classOfImmediate(Word word) {
    return valueSupport->classOfImmediate(word);
}

Id materialize(Word immediate) {
    return valueSupport->materialize(immediate);
}

Word retainAsKindOf(Receiver object, Class cls) {
    if (object.isNil())
        return 0;
    if (cls && !classOf(object).isSubclassOf(cls))
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected {}, found {}", cls.name(), originalClassOf(object).name()));
    return (object.instance() ? Id(object) : materialize(object.word())).leakWord();
}

Class asClass(Receiver object) {
    if (!object.isNil() && !classOf(object).isMetaclass())
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected a class, found {}", originalClassOf(object).name()));
    return Class(static_cast<ClassHead*>(object.instance()));
}

Instance& requireInstance(Receiver object, const char* action) {
    if (Instance* instance = object.instance())
        return *instance;
    if (object.isNil())
        throw Error(ErrorCode::nilValue, std::format("cannot {} nil", action));
    throw Error(ErrorCode::unsupported, std::format("cannot {} a small {}, which is a value with no identity",
                                                    action, classOf(object).name()));
}

void throwNilDereference() {
    throw Error(ErrorCode::nilValue, "a nil Ref was used with -> or *; only send() accepts nil");
}

void throwNotCreatedByMake() {
    throw Error(ErrorCode::invalidState,
                "an object must be created with make<T>(), not on the stack or inside another object");
}

} // namespace carob::detail
