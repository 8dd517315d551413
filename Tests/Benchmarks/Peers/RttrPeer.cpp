#include "Workloads.h"

#include <rttr/registration>

namespace rttr_peer {

struct Holder {
    [[nodiscard]] int value() const { return stored; }
    void setValue(int given) { stored = given; }

    int stored = 1000;
};

const bool isRegistered =
    (rttr::registration::class_<Holder>("Holder").property("value", &Holder::value, &Holder::setValue), true);

CAROB_WORKLOAD(kvc_get, rttr) {
    Holder holder;
    std::int64_t sum = 0;
    for ([[maybe_unused]] auto turn : state)
        sum += rttr::type::get(holder).get_property_value("value", holder).get_value<int>();
    peers::require(state, sum == 1000 * state.iterations());
}

CAROB_WORKLOAD(kvc_set, rttr) {
    Holder holder;
    int next = 0;
    for ([[maybe_unused]] auto turn : state)
        rttr::type::get(holder).set_property_value("value", holder, int{++next});
    peers::require(state, holder.stored == next);
}

} // namespace rttr_peer
