// The smallest program that uses all four layers, for timing start-up.
#include <carob/carob.h>

int main() {
    carob::NotificationCenter center;
    center.post("Started");
    return carob::toJSON(carob::String("a")).size() == 3 ? 0 : 1;
}
