#pragma once

#include <carob/Runtime/Implementation.h>

namespace carob::detail {

/// Runs a body with a sender's packed arguments, converting those and the result where the types differ.
/// The caller keeps a closure alive.
void callBody(const Body& body, Selector selector, Instance& self, const Signature& senderTypes,
              const Argument* arguments, void* result);

} // namespace carob::detail
