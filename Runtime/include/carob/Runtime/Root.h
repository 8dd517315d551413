#pragma once

/// \file
/// The methods of every root class, and Proxy.

#include <carob/Runtime/Declare.h>
#include <carob/Runtime/Invocation.h>
#include <carob/Runtime/Make.h>
#include <carob/Runtime/Protocol.h>

namespace carob {

/// The methods that the runtime itself sends, which every root class starts with. A class that derives
/// directly from Root, as Object and Proxy do, has no superclass.
///
/// A message with no method goes through `resolveInstanceMethod`, `forwardingTargetForSelector` and
/// `forwardInvocation`, in that order.
class CAROB_EXPORT Root : public Instance {
    CAROB_LIBRARY_CLASS(Root, Instance)
public:
    /// Sent to each class once, before its first instance or message, superclasses first. It is inherited,
    /// so check `self`. Other threads wait until it returns. If it throws, the class stays uninitialized, and
    /// its next use sends `initialize` again.
    CAROB_CLASS_METHOD(void, initialize, ());

    /// Called for an unknown `selector`, so that a method can be added to `self`. The result is ignored.
    CAROB_CLASS_METHOD(bool, resolveInstanceMethod, (Selector selector));

    /// Called for an unknown class `selector`, so that a method can be added to `self.metaclass()`. The
    /// result is ignored.
    CAROB_CLASS_METHOD(bool, resolveClassMethod, (Selector selector));

    /// The `class` method. Returns the object's class, never its run-time subclass.
    CAROB_METHOD_AS(Class, objectClass, "class", () const);

    CAROB_METHOD(bool, isKindOfClass, (Class cls) const);
    CAROB_METHOD(bool, isMemberOfClass, (Class cls) const);
    CAROB_METHOD(bool, conformsToProtocol, (Protocol protocol) const);

    /// Whether the object has a method for `selector`. Runs the resolver, and never forwards.
    CAROB_METHOD(bool, respondsToSelector, (Selector selector) const);

    /// Returns the object to which the message is redirected. Nil, or the receiver itself, declines.
    CAROB_METHOD(Id, forwardingTargetForSelector, (Selector selector));

    /// Returns the signature of a message that sendBoxed() forwards. A typed send carries its own signature.
    CAROB_METHOD(MethodSignature, methodSignatureForSelector, (Selector selector));

    /// Receives a message that no earlier step handled. The default sends doesNotRecognizeSelector.
    CAROB_METHOD(void, forwardInvocation, (Invocation & invocation));

    /// Throws unrecognizedSelector, naming the class, the selector and the most similar selector that the
    /// class has.
    CAROB_METHOD(void, doesNotRecognizeSelector, (Selector selector));

    /// Sent after the last release and before the destructors, so that it can be hooked. It must not throw.
    CAROB_METHOD(void, dealloc, ());

    /// Returns the name of objectClass().
    [[nodiscard]] std::string className() const;

protected:
    Root() = default;
};

/// A root class for an object that represents another. It also forwards the introspection methods below. It
/// has none of Object's methods, so those are forwarded as well.
class CAROB_EXPORT Proxy : public Root {
    CAROB_LIBRARY_CLASS(Proxy, Root)
public:
    CAROB_METHOD(bool, isKindOfClass, (Class cls) const);
    CAROB_METHOD(bool, isMemberOfClass, (Class cls) const);
    CAROB_METHOD(bool, conformsToProtocol, (Protocol protocol) const);
    CAROB_METHOD(bool, respondsToSelector, (Selector selector) const);
};

} // namespace carob
