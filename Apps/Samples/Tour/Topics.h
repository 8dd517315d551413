#pragma once

namespace tour {

void metaclasses();
void sendingToSuper();
void introspection();
void builtClasses();
void forwarding();
void swizzling();
void associations();
void hooks();
void zombies();
void leaks();
void observing();

} // namespace tour
