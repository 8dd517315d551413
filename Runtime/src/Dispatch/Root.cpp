#include <carob/Runtime/Root.h>

#include "Classes/MethodCache.h"
#include "Forwarding.h"

namespace carob {

CAROB_DEFINE_CLASS(Root, "Root");
CAROB_DEFINE_CLASS(Proxy, "Proxy");

void Root::initializeBody(Class) {}

bool Root::resolveInstanceMethodBody(Class, Selector) {
    return false;
}

bool Root::resolveClassMethodBody(Class, Selector) {
    return false;
}

Class Root::objectClassBody() const {
    return classOf(this).isMetaclass() ? detail::asClass(this) : originalClassOf(this);
}

bool Root::isKindOfClassBody(Class cls) const {
    return classOf(this).isSubclassOf(cls);
}

bool Root::isMemberOfClassBody(Class cls) const {
    return originalClassOf(this) == cls;
}

bool Root::conformsToProtocolBody(Protocol protocol) const {
    return objectClassBody().conformsTo(protocol);
}

bool Root::respondsToSelectorBody(Selector selector) const {
    return classOf(this).instancesRespondTo(selector);
}

Id Root::forwardingTargetForSelectorBody(Selector) {
    return {};
}

MethodSignature Root::methodSignatureForSelectorBody(Selector selector) {
    return classOf(this).signatureOf(selector);
}

void Root::forwardInvocationBody(Invocation& invocation) {
    doesNotRecognizeSelector(invocation.selector());
}

void Root::doesNotRecognizeSelectorBody(Selector selector) {
    detail::throwUnrecognizedSelector(detail::getRealClass(*this), selector);
}

void Root::deallocBody() {}

std::string Root::className() const {
    return std::string(objectClass().name());
}

namespace {

template <FixedString Name, class T> bool forwardQuery(const Proxy& proxy, T subject) {
    detail::Argument argument = detail::toAbiArgument(subject);
    bool answer = false;
    detail::forwardMessage(detail::site<Name, bool, T>, Name.view(), const_cast<Proxy&>(proxy), &argument,
                           &answer);
    return answer;
}

} // namespace

// The Proxy class object gets these methods too, as any root class's does, and does not forward them.

bool Proxy::isKindOfClassBody(Class cls) const {
    return classOf(this).isMetaclass() ? Root::isKindOfClassBody(cls)
                                       : forwardQuery<"isKindOfClass:">(*this, cls);
}

bool Proxy::isMemberOfClassBody(Class cls) const {
    return classOf(this).isMetaclass() ? Root::isMemberOfClassBody(cls)
                                       : forwardQuery<"isMemberOfClass:">(*this, cls);
}

bool Proxy::conformsToProtocolBody(Protocol protocol) const {
    return classOf(this).isMetaclass() ? Root::conformsToProtocolBody(protocol)
                                       : forwardQuery<"conformsToProtocol:">(*this, protocol);
}

bool Proxy::respondsToSelectorBody(Selector selector) const {
    return classOf(this).isMetaclass() ? Root::respondsToSelectorBody(selector)
                                       : forwardQuery<"respondsToSelector:">(*this, selector);
}

} // namespace carob
