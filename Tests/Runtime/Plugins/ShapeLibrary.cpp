// Built three times: as a static library, a shared library and a plugin. SHAPE names its class.
#include "Shapes.h"

#define TEXT(name) TEXT_OF(name)
#define TEXT_OF(name) #name
#define CATEGORY(name) CAROB_CATEGORY(PluginShape, name)

class SHAPE : public PluginShape {
    CAROB_CLASS_AS(SHAPE, PluginShape, TEXT(SHAPE))
public:
    CAROB_METHOD(std::string, name, ()) { return name.super() + " " TEXT(SHAPE); }
};

CATEGORY(SHAPE) {
    category.addMethod("doubledBy" TEXT(SHAPE), [](PluginShape& self) { return 2 * self.sides; });
}
