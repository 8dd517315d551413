#pragma once

#include <carob/Runtime.h>

// clang-format off
#define TEN_PROPERTIES(prefix) \
    CAROB_PROPERTY(prefix##0, int); CAROB_PROPERTY(prefix##1, int); CAROB_PROPERTY(prefix##2, int); \
    CAROB_PROPERTY(prefix##3, int); CAROB_PROPERTY(prefix##4, int); CAROB_PROPERTY(prefix##5, int); \
    CAROB_PROPERTY(prefix##6, int); CAROB_PROPERTY(prefix##7, int); CAROB_PROPERTY(prefix##8, int); \
    CAROB_PROPERTY(prefix##9, std::string)
#define FIFTY_PROPERTIES(prefix) \
    TEN_PROPERTIES(prefix##0); TEN_PROPERTIES(prefix##1); TEN_PROPERTIES(prefix##2); \
    TEN_PROPERTIES(prefix##3); TEN_PROPERTIES(prefix##4)
// clang-format on

class Wide : public carob::Root {
    CAROB_CLASS(Wide, carob::Root)
public:
    FIFTY_PROPERTIES(a);
    FIFTY_PROPERTIES(b);
    FIFTY_PROPERTIES(c);
    FIFTY_PROPERTIES(d);
};

carob::Ref<Wide> makeWideElsewhere();
