#include "Shapes.h"

#include <gtest/gtest.h>

#include <dlfcn.h>

namespace plugin_tests {

using namespace carob;

void expectClassAndCategory(const std::string& name) {
    const Ref<PluginShape> shape = Class::named(name).instantiate().as<PluginShape>();
    shape->sides = 3;
    EXPECT_EQ(shape->name(), "shape " + name);
    EXPECT_EQ(send<int>(shape, "doubledBy" + name), 6);
    EXPECT_EQ(classOf(shape).superclass(), Class::of<PluginShape>());
}

TEST(Plugin, WholeArchiveRegistersClasses) {
    expectClassAndCategory("StaticShape");
}

TEST(Plugin, SharedLibraryRegistersClasses) {
    expectClassAndCategory("SharedShape");
}

TEST(Plugin, ClassesSurviveDlclose) {
    EXPECT_FALSE(make<PluginShape>()->respondsToSelector("doubledByLoadedShape"));
    EXPECT_TRUE(Class::find("LoadedShape").isNil());
    void* plugin = dlopen(PLUGIN_PATH, RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(plugin, nullptr) << dlerror();
    expectClassAndCategory("LoadedShape");
    ASSERT_EQ(dlclose(plugin), 0);
    expectClassAndCategory("LoadedShape");
}

} // namespace plugin_tests
