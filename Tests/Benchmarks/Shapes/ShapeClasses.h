#pragma once

/// \file
/// The shapes as declared classes, with the same JSON as the structs.

#include "Shapes.h"

#include <carob/Archiving/JSON.h>
#include <carob/Foundation/Object.h>

namespace bench {

class EventModel : public carob::Object {
    CAROB_CLASS(EventModel, carob::Object)
public:
    CAROB_PROPERTY(summary, OptionalText, carob::Key<"description">);
    CAROB_PROPERTY(id, std::int64_t);
    CAROB_PROPERTY(logo, OptionalText);
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(subTopicIds, Identifiers);
    CAROB_PROPERTY(subjectCode, OptionalText);
    CAROB_PROPERTY(subtitle, OptionalText);
    CAROB_PROPERTY(topicIds, Identifiers);
};

using EventTable = std::map<std::string, carob::Ref<EventModel>>;
using IdentifierTable = std::map<std::string, Identifiers>;

class PriceModel : public carob::Object {
    CAROB_CLASS(PriceModel, carob::Object)
public:
    CAROB_PROPERTY(amount, std::int64_t);
    CAROB_PROPERTY(audienceSubCategoryId, std::int64_t);
    CAROB_PROPERTY(seatCategoryId, std::int64_t);
};

class AreaModel : public carob::Object {
    CAROB_CLASS(AreaModel, carob::Object)
public:
    CAROB_PROPERTY(areaId, std::int64_t);
    CAROB_PROPERTY(blockIds, Identifiers);
};

class SeatCategoryModel : public carob::Object {
    CAROB_CLASS(SeatCategoryModel, carob::Object)
public:
    CAROB_PROPERTY(areas, std::vector<carob::Ref<AreaModel>>);
    CAROB_PROPERTY(seatCategoryId, std::int64_t);
};

class PerformanceModel : public carob::Object {
    CAROB_CLASS(PerformanceModel, carob::Object)
public:
    CAROB_PROPERTY(eventId, std::int64_t);
    CAROB_PROPERTY(id, std::int64_t);
    CAROB_PROPERTY(logo, OptionalText);
    CAROB_PROPERTY(name, OptionalText);
    CAROB_PROPERTY(prices, std::vector<carob::Ref<PriceModel>>);
    CAROB_PROPERTY(seatCategories, std::vector<carob::Ref<SeatCategoryModel>>);
    CAROB_PROPERTY(seatMapImage, OptionalText);
    CAROB_PROPERTY(start, std::int64_t);
    CAROB_PROPERTY(venueCode, std::string);
};

class CatalogModel : public carob::Object {
    CAROB_CLASS(CatalogModel, carob::Object)
public:
    CAROB_PROPERTY(areaNames, NameTable);
    CAROB_PROPERTY(audienceSubCategoryNames, NameTable);
    CAROB_PROPERTY(blockNames, NameTable);
    CAROB_PROPERTY(events, EventTable);
    CAROB_PROPERTY(performances, std::vector<carob::Ref<PerformanceModel>>);
    CAROB_PROPERTY(seatCategoryNames, NameTable);
    CAROB_PROPERTY(subTopicNames, NameTable);
    CAROB_PROPERTY(subjectNames, NameTable);
    CAROB_PROPERTY(topicNames, NameTable);
    CAROB_PROPERTY(topicSubTopics, IdentifierTable);
    CAROB_PROPERTY(venueNames, NameTable);
};

class PolygonModel : public carob::Object {
    CAROB_CLASS(PolygonModel, carob::Object)
public:
    CAROB_PROPERTY(type, std::string);
    CAROB_PROPERTY(coordinates, std::vector<Ring>);
};

class PostModel : public carob::Object {
    CAROB_CLASS(PostModel, carob::Object)
public:
    CAROB_PROPERTY(id, std::int64_t);
    CAROB_PROPERTY(author, std::string);
    CAROB_PROPERTY(text, std::string);
};

class TextsModel : public carob::Object {
    CAROB_CLASS(TextsModel, carob::Object)
public:
    CAROB_PROPERTY(posts, std::vector<carob::Ref<PostModel>>);
};

class RequestModel : public carob::Object {
    CAROB_CLASS(RequestModel, carob::Object)
public:
    CAROB_PROPERTY(id, std::int64_t);
    CAROB_PROPERTY(method, std::string);
    CAROB_PROPERTY(user, std::string);
    CAROB_PROPERTY(limit, int);
    CAROB_PROPERTY(verbose, bool);
};

} // namespace bench
