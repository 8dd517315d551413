// Hand-written mappings, which read with simdjson On-Demand and write with RapidJSON's writer.
#include "PlainStudents.h"
#include "Workloads.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <simdjson.h>

namespace peers {

static rapidjson::StringBuffer toRapidJson(const Students& students) {
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> out(buffer);
    const auto text = [&](std::string_view value) {
        out.String(value.data(), static_cast<rapidjson::SizeType>(value.size()));
    };
    const auto key = [&](std::string_view name) -> auto& {
        text(name);
        return out;
    };
    const auto textField = [&](std::string_view name, std::string_view value) {
        text(name);
        text(value);
    };
    out.StartArray();
    for (const auto& student : students) {
        out.StartObject();
        textField("name", student->name);
        key("age").Int(student->age);
        key("gpa").Double(student->gpa);
        key("active").Bool(student->active);
        key("tags").StartArray();
        std::ranges::for_each(student->tags, text);
        out.EndArray();
        key("school").StartObject();
        textField("name", student->school->name);
        textField("city", student->school->city);
        out.EndObject();
        out.EndObject();
    }
    out.EndArray();
    return buffer;
}

static Students fromSimdjson(const simdjson::padded_string& text) {
    namespace ondemand = simdjson::ondemand;
    ondemand::parser parser;
    ondemand::document document = parser.iterate(text);
    Students students;
    for (ondemand::object fields : document) {
        Student& student = *students.emplace_back(std::make_shared<Student>());
        student.name = std::string_view(fields["name"]);
        student.age = static_cast<int>(std::int64_t(fields["age"]));
        student.gpa = double(fields["gpa"]);
        student.active = bool(fields["active"]);
        ondemand::array tags = fields["tags"];
        student.tags.reserve(tags.count_elements());
        for (const std::string_view tag : tags)
            student.tags.emplace_back(tag);
        ondemand::object school = fields["school"];
        student.school = std::make_shared<School>();
        student.school->name = std::string_view(school["name"]);
        student.school->city = std::string_view(school["city"]);
    }
    return students;
}

CAROB_WORKLOAD(model_to_json, rapidjson) {
    const Students students = plainStudents();
    const std::size_t size = toRapidJson(students).GetSize();
    for ([[maybe_unused]] auto turn : state)
        require(state, toRapidJson(students).GetSize() == size);
}

CAROB_WORKLOAD(json_to_model, simdjson) {
    const Students students = plainStudents();
    const simdjson::padded_string text(std::string_view(toRapidJson(students).GetString()));
    require(state, sameStudents(fromSimdjson(text), students));
    for ([[maybe_unused]] auto turn : state)
        require(state, fromSimdjson(text).size() == students.size());
}

} // namespace peers
