#include "readers/file.hpp"

#include <readstat.h>

using namespace credence;
using namespace credence::testing;

namespace {

struct Field {
    std::string name;
    Numbers values;
    std::string format{};
    std::map<int, std::string> labels{};
    std::optional<double> missing_code{};
    readstat_type_t type = READSTAT_TYPE_DOUBLE;
};

File saved(const std::string& extension, const std::vector<Field>& fields, const std::string& options = "",
           long absent_rows = 0) {
    std::string bytes;
    readstat_writer_t* writer = readstat_writer_init();
    readstat_set_data_writer(writer, [](const void* data, std::size_t size, void* text) {
        static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
        return static_cast<ssize_t>(size);
    });
    std::vector<readstat_variable_t*> variables;
    for (const Field& field : fields) {
        readstat_variable_t* variable = readstat_add_variable(writer, field.name.c_str(), field.type, 8);
        variables.push_back(variable);
        readstat_variable_set_format(variable, field.format.c_str());
        if (field.missing_code) {
            readstat_variable_add_missing_double_value(variable, *field.missing_code);
        }
        if (!field.labels.empty()) {
            const bool whole = extension == ".dta";
            readstat_label_set_t* set = readstat_add_label_set(
                writer, whole ? READSTAT_TYPE_INT32 : READSTAT_TYPE_DOUBLE, field.name.c_str());
            for (const auto& [code, label] : field.labels) {
                whole ? readstat_label_int32_value(set, code, label.c_str())
                      : readstat_label_double_value(set, code, label.c_str());
            }
            readstat_variable_set_label_set(variable, set);
        }
    }
    const auto begin = extension == ".sav"   ? readstat_begin_writing_sav
                       : extension == ".dta" ? readstat_begin_writing_dta
                                             : readstat_begin_writing_sas7bdat;
    REQUIRE(begin(writer, &bytes, std::ssize(fields[0].values) + absent_rows) == READSTAT_OK);
    for (std::size_t row = 0; row < fields[0].values.size(); ++row) {
        readstat_begin_row(writer);
        for (std::size_t place = 0; place < fields.size(); ++place) {
            const double value = fields[place].values[row];
            if (value == gap) {
                readstat_insert_missing_value(writer, variables[place]);
            } else if (fields[place].type == READSTAT_TYPE_FLOAT) {
                readstat_insert_float_value(writer, variables[place], static_cast<float>(value));
            } else {
                readstat_insert_double_value(writer, variables[place], value);
            }
        }
        readstat_end_row(writer);
    }
    readstat_end_writing(writer);
    readstat_writer_free(writer);
    return File(bytes, options, "survey" + extension);
}

} // namespace

TEST_CASE("each package counts dates in its own way") {
    // 2 January 1970 is day 3654 from 1960, and day 141429 of the Gregorian calendar.
    const auto [extension, format, value] = GENERATE(table<std::string, std::string, double>({
        {".sav", "EDATE10", 141429.0 * 86400},
        {".dta", "%td", 3654},
        {".dta", "%tc", 3654 * 86400e3},
        {".sas7bdat", "YYMMDD10", 3654},
        {".sas7bdat", "DATETIME20", 3654.0 * 86400},
    }));
    CAPTURE(extension, format);
    const File file = saved(extension, {{"y", {0.1, gap}}, {"day", {value, gap}, format}});
    CHECK(file.numbers("y") == Numbers{0.1, gap});
    CHECK(file.numbers("day") == Numbers{1, gap});
    CHECK(saved(".dta", {{"day", {121}, "%tm"}}).levels("day") == Labels{"1970-02-01"});
}

TEST_CASE("values that all have labels are those labels, in the order of their codes") {
    const std::string extension = GENERATE(".sav", ".dta");
    const std::vector<Field> fields{
        {"grade", {3, 1, 2, 1}, "", {{1, "poor"}, {2, "2"}, {3, "good"}, {4, "superb"}}},
        {"age", {30, 99, 41, 52}, "", {{99, "Refused"}}}};
    const File file = saved(extension, fields);
    CHECK(file.levels("grade") == Labels{"poor", "2", "good"});
    CHECK(file.numbers("age") == Numbers{30, 99, 41, 52});
    CHECK_THAT(file.remarks_on("age"), ContainsSubstring("99 is 'Refused'"));
    CHECK(saved(extension, fields, "missing_values: Refused").numbers("age") == Numbers{30, gap, 41, 52});
    CHECK(saved(extension, fields, "codes: grade").numbers("grade") == Numbers{3, 1, 2, 1});
    CHECK(saved(extension, fields, "where: grade != \"2\"").levels("grade") == Labels{"poor", "good"});
}

TEST_CASE("missing codes are missing, and short numbers are as they were typed") {
    CHECK(saved(".sav", {{"y", {1, -9}, "", {}, -9}}).numbers("y") == Numbers{1, gap});
    CHECK(saved(".dta", {{.name = "y", .values = {5.1, 123456792}, .type = READSTAT_TYPE_FLOAT}})
              .numbers("y") == Numbers{5.1, 123456792});
    CHECK_THAT(File("y\n1\n", "", "survey.sav").refusal_of("y"),
               ContainsSubstring("survey.sav can't be read"));
}

TEST_CASE("a file that claims too many cells is refused before they are read") {
    CHECK_THAT(saved(".sav", {{"y", {1}}, {"x", {2}}}, "", 600'000'000).refusal_of("y"),
               ContainsSubstring("limit of 1000000000 cells"));
}
