#pragma once

#include <carob/Runtime.h>

#include <string>

/// Declared in the host and in every library, each of which compiles its own hidden copy.
class PluginShape : public carob::Root {
    CAROB_CLASS(PluginShape, carob::Root)
public:
    CAROB_PROPERTY(sides, int);
    CAROB_METHOD(std::string, name, ()) { return "shape"; }
};
