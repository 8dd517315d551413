#pragma once

/// \file
/// Listing and calling a server's methods without their protocol, as `carob call` does.

#include <carob/Notifications/Task.h>
#include <carob/Remote/RemoteEndpoint.h>
#include <carob/Runtime/TypeTraits.h>

#include <string>
#include <vector>

namespace carob {

/// A method of an exported object. The type names are for display.
struct RemoteMethodInfo {
    std::string selector;                   ///< Such as `add:`.
    std::vector<std::string> argumentTypes; ///< Such as `int`.
    std::string resultType;                 ///< The type of the result, without its Task.
};

/// An object that a server exports.
struct RemoteObjectInfo {
    std::string name;                        ///< The name under which it is exported.
    std::string protocolName;                ///< The name of its protocol.
    std::vector<RemoteMethodInfo> methods;   ///< The methods of the protocol that it implements.
    std::vector<std::string> observableKeys; ///< The properties that clients may observe.
};

/// \cond
template <> struct TypeTraits<RemoteMethodInfo> {
    using Fields = carob::Fields<Field<"selector", &RemoteMethodInfo::selector>,
                                 Field<"argumentTypes", &RemoteMethodInfo::argumentTypes>,
                                 Field<"resultType", &RemoteMethodInfo::resultType>>;
};
template <> struct TypeTraits<RemoteObjectInfo> {
    using Fields = carob::Fields<Field<"name", &RemoteObjectInfo::name>,
                                 Field<"protocolName", &RemoteObjectInfo::protocolName>,
                                 Field<"methods", &RemoteObjectInfo::methods>,
                                 Field<"observableKeys", &RemoteObjectInfo::observableKeys>>;
};
/// \endcond

/// Returns the object `name` of the server at `endpoint`, or for an empty `name`, all of its objects in the
/// order of their names. Errors: io; timedOut; undefinedKey if there is no such object.
CAROB_EXPORT Task<std::vector<RemoteObjectInfo>>
listRemoteObjects(RemoteEndpoint endpoint, std::string name = "", RemoteOptions options = {});

/// Sends `selector` to the object `name` on a connection of its own. Each of `arguments` is a JSON text,
/// which the server maps to the parameter's type. Returns the result as JSON, or an empty string for `void`.
/// Errors: those of RemoteObject::send() and fromJSON(); unsupported for a method that passes a reference.
CAROB_EXPORT Task<std::string> callRemoteWithJSON(RemoteEndpoint endpoint, std::string name,
                                                  std::string selector, std::vector<std::string> arguments,
                                                  RemoteOptions options = {});

} // namespace carob
