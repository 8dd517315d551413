#pragma once

/// \file
/// The Runtime layer. Link `Carob::Runtime`.

#include <carob/Runtime/Associations.h>
#include <carob/Runtime/CallbackFunction.h>
#include <carob/Runtime/Category.h>
#include <carob/Runtime/Class.h>
#include <carob/Runtime/ClassBuilder.h>
#include <carob/Runtime/Declare.h>
#include <carob/Runtime/Diagnostics.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/Hooks.h>
#include <carob/Runtime/Id.h>
#include <carob/Runtime/Implementation.h>
#include <carob/Runtime/Invocation.h>
#include <carob/Runtime/Make.h>
#include <carob/Runtime/Protocol.h>
#include <carob/Runtime/Ref.h>
#include <carob/Runtime/Root.h>
#include <carob/Runtime/Send.h>
#include <carob/Runtime/Subscription.h>
#include <carob/Runtime/Weak.h>
