#pragma once

#include "Classes/ClassData.h"

namespace carob::detail {

extern std::atomic<bool> areZombiesEnabled;

/// Turns a destroyed object into a zombie, which is never freed and throws for every message.
void makeZombie(Instance& object, const ClassData& cls);

[[noreturn]] void throwMessageToZombie(const Instance& zombie, Selector selector);

} // namespace carob::detail
