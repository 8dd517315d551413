#include "Wide.h"

carob::Ref<Wide> makeWideElsewhere() {
    return carob::make<Wide>();
}
