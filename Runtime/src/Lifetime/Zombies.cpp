#include "Zombies.h"

#include "Types/Demangle.h"

#include <carob/Runtime/Diagnostics.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/Observation.h>

#include <dlfcn.h>
#include <execinfo.h>

#include <format>

namespace carob::detail {

constinit std::atomic<bool> areZombiesEnabled{false};

/// A zombie's original class, and the stack of its deallocation.
struct DeallocationRecord {
    const ClassData* cls;
    std::vector<void*> stack;
};

namespace {

[[gnu::constructor(101)]] void readZombieSetting() {
    const char* setting = std::getenv("CAROB_ZOMBIES");
    if (setting && *setting != '\0' && std::string_view(setting) != "0")
        areZombiesEnabled.store(true);
}

ClassData& getZombieClass() {
    const RuntimeGuard guard(getRuntimeMutex());
    static ClassData* cls = nullptr;
    if (!cls) {
        cls = &allocateClassPair("Zombie", nullptr, ClassData::Origin::zombie);
        cls->isInitialized.store(true);
    }
    return *cls;
}

/// Formats a stack frame as the file and offset that `addr2line -e FILE OFFSET` takes.
std::string describeFrame(void* address) {
    Dl_info info{};
    if (dladdr(address, &info) == 0)
        return std::format("{}", address);
    return std::format("{} {:#x} {}", info.dli_fname,
                       static_cast<char*>(address) - static_cast<char*>(info.dli_fbase) - 1,
                       info.dli_sname ? demangle(info.dli_sname) : "");
}

} // namespace

void makeZombie(Instance& object, const ClassData& cls) {
    void* frames[24];
    const int depth = backtrace(frames, std::size(frames));
    sideRecordOf(object).deallocationRecord =
        new DeallocationRecord{&cls, std::vector<void*>(frames, frames + depth)};
    Header::isa(object).store(&getZombieClass(), std::memory_order_release);
}

void throwMessageToZombie(const Instance& zombie, Selector selector) {
    const DeallocationRecord& deallocationRecord = *sideRecordOf(zombie).deallocationRecord;
    std::string message = std::format("{}: message sent to deallocated instance\nfreed at:",
                                      describeMessage(*deallocationRecord.cls, selector.name()));
    for (void* frame : deallocationRecord.stack)
        message += "\n  " + describeFrame(frame);
    throw Error(ErrorCode::deallocatedInstance, std::move(message));
}

} // namespace carob::detail

void carob::setZombiesEnabled(bool enabled) noexcept {
    detail::areZombiesEnabled.store(enabled);
}
