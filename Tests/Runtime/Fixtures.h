#pragma once

#include "Support/Errors.h"

#include <carob/Runtime.h>

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace fixtures {

using namespace carob;
using testing::ElementsAre;
using Log = std::vector<std::string>;

/// A root class of the tests' own, so that they need no layer above the runtime.
class Thing : public Root {
    CAROB_CLASS(Thing, Root)
};

/// Increments a counter in its destructor.
class DestructionCounter : public Thing {
    CAROB_CLASS(DestructionCounter, Thing)
public:
    explicit DestructionCounter(int* destructionCount = nullptr) : destructionCount_(destructionCount) {}
    ~DestructionCounter() {
        if (destructionCount_)
            ++*destructionCount_;
    }

    CAROB_PROPERTY(value, int) = 7;
    CAROB_PROPERTY(next, Ref<DestructionCounter>);
    CAROB_METHOD(int, add, (int x)) { return value + x; }

private:
    int* destructionCount_;
};

/// Creates a new subclass, whose methods a test can change without affecting other tests.
inline Class createSubclass(Class superclass) {
    static int count = 0;
    return ClassBuilder("Subclass" + std::to_string(++count), superclass).registerClass();
}

} // namespace fixtures
