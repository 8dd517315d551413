#pragma once

/// \file
/// The `Fields` of the shapes' structs.

#include "Shapes.h"

#include <carob/Runtime/TypeTraits.h>

template <> struct carob::TypeTraits<bench::Event> {
    using Fields =
        carob::Fields<Field<"description", &bench::Event::description>, Field<"id", &bench::Event::id>,
                      Field<"logo", &bench::Event::logo>, Field<"name", &bench::Event::name>,
                      Field<"subTopicIds", &bench::Event::subTopicIds>,
                      Field<"subjectCode", &bench::Event::subjectCode>,
                      Field<"subtitle", &bench::Event::subtitle>, Field<"topicIds", &bench::Event::topicIds>>;
};

template <> struct carob::TypeTraits<bench::Price> {
    using Fields = carob::Fields<Field<"amount", &bench::Price::amount>,
                                 Field<"audienceSubCategoryId", &bench::Price::audienceSubCategoryId>,
                                 Field<"seatCategoryId", &bench::Price::seatCategoryId>>;
};

template <> struct carob::TypeTraits<bench::Area> {
    using Fields =
        carob::Fields<Field<"areaId", &bench::Area::areaId>, Field<"blockIds", &bench::Area::blockIds>>;
};

template <> struct carob::TypeTraits<bench::SeatCategory> {
    using Fields = carob::Fields<Field<"areas", &bench::SeatCategory::areas>,
                                 Field<"seatCategoryId", &bench::SeatCategory::seatCategoryId>>;
};

template <> struct carob::TypeTraits<bench::Performance> {
    using Fields =
        carob::Fields<Field<"eventId", &bench::Performance::eventId>, Field<"id", &bench::Performance::id>,
                      Field<"logo", &bench::Performance::logo>, Field<"name", &bench::Performance::name>,
                      Field<"prices", &bench::Performance::prices>,
                      Field<"seatCategories", &bench::Performance::seatCategories>,
                      Field<"seatMapImage", &bench::Performance::seatMapImage>,
                      Field<"start", &bench::Performance::start>,
                      Field<"venueCode", &bench::Performance::venueCode>>;
};

template <> struct carob::TypeTraits<bench::Catalog> {
    using Fields = carob::Fields<Field<"areaNames", &bench::Catalog::areaNames>,
                                 Field<"audienceSubCategoryNames", &bench::Catalog::audienceSubCategoryNames>,
                                 Field<"blockNames", &bench::Catalog::blockNames>,
                                 Field<"events", &bench::Catalog::events>,
                                 Field<"performances", &bench::Catalog::performances>,
                                 Field<"seatCategoryNames", &bench::Catalog::seatCategoryNames>,
                                 Field<"subTopicNames", &bench::Catalog::subTopicNames>,
                                 Field<"subjectNames", &bench::Catalog::subjectNames>,
                                 Field<"topicNames", &bench::Catalog::topicNames>,
                                 Field<"topicSubTopics", &bench::Catalog::topicSubTopics>,
                                 Field<"venueNames", &bench::Catalog::venueNames>>;
};

template <> struct carob::TypeTraits<bench::Polygon> {
    using Fields = carob::Fields<Field<"type", &bench::Polygon::type>,
                                 Field<"coordinates", &bench::Polygon::coordinates>>;
};

template <> struct carob::TypeTraits<bench::Post> {
    using Fields = carob::Fields<Field<"id", &bench::Post::id>, Field<"author", &bench::Post::author>,
                                 Field<"text", &bench::Post::text>>;
};

template <> struct carob::TypeTraits<bench::Texts> {
    using Fields = carob::Fields<Field<"posts", &bench::Texts::posts>>;
};

template <> struct carob::TypeTraits<bench::Request> {
    using Fields = carob::Fields<Field<"id", &bench::Request::id>, Field<"method", &bench::Request::method>,
                                 Field<"user", &bench::Request::user>, Field<"limit", &bench::Request::limit>,
                                 Field<"verbose", &bench::Request::verbose>>;
};
