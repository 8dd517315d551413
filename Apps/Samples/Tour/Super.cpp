// A send to super changes where the search starts, not who receives the message.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

class Fruit : public Object {
    CAROB_CLASS(Fruit, Object)
public:
    CAROB_METHOD(std::string, taste, ()) { return "sweet"; }
};

class Lemon : public Fruit {
    CAROB_CLASS(Lemon, Fruit)
public:
    CAROB_METHOD(std::string, taste, ()) { return "not " + taste.super(); }
};

void sendingToSuper() {
    const Ref<Fruit> lemon = make<Lemon>();
    std::println("a lemon is {}", lemon->taste());
    std::println("super's answer to class: {}", sendSuper<Class>(Class::of<Lemon>(), lemon, "class").name());
    std::println("nil tastes of \"{}\"", send<"taste", std::string>(nullptr));
}

} // namespace tour
