#include "exchange/reading.hpp"

#include <netcdf.h>

#include <numeric>

using namespace credence;
using namespace credence::testing;

namespace {

/// A variable whose numbers count from 0, in the order in which they are stored.
struct Counting {
    std::string group;
    std::string name;
    std::vector<std::pair<std::string, std::size_t>> dimensions;
    nc_type type = NC_DOUBLE;
    std::string units{};
    std::optional<double> missing_value{};
};

void succeed(int status) {
    REQUIRE(status == NC_NOERR);
}

/// A dimension named site has the labels elm and ash. A variable of over 1000 numbers is left unwritten.
std::filesystem::path file_of(const std::vector<Counting>& variables) {
    std::filesystem::path path = fresh_folder() / "draws.nc";
    int file = 0;
    succeed(nc_create(path.c_str(), NC_NETCDF4, &file));
    for (const Counting& variable : variables) {
        int group = 0;
        if (nc_inq_grp_ncid(file, variable.group.c_str(), &group) != NC_NOERR) {
            succeed(nc_def_grp(file, variable.group.c_str(), &group));
        }
        std::vector<int> dimensions;
        std::size_t size = 1;
        int id = 0;
        for (const auto& [name, extent] : variable.dimensions) {
            int& dimension = dimensions.emplace_back();
            size *= extent;
            if (nc_inq_dimid(group, name.c_str(), &dimension) == NC_NOERR) {
                continue;
            }
            succeed(nc_def_dim(group, name.c_str(), extent, &dimension));
            if (name == "site") {
                std::array labels{"elm", "ash"};
                succeed(nc_def_var(group, "site", NC_STRING, 1, &dimension, &id));
                succeed(nc_put_var_string(group, id, labels.data()));
            }
        }
        succeed(nc_def_var(group, variable.name.c_str(), variable.type, static_cast<int>(dimensions.size()),
                           dimensions.data(), &id));
        succeed(nc_put_att_text(group, id, "units", variable.units.size(), variable.units.data()));
        if (variable.missing_value) {
            succeed(
                nc_put_att_double(group, id, "missing_value", variable.type, 1, &*variable.missing_value));
        }
        if (size <= 1000) {
            std::vector<double> numbers(size);
            std::iota(numbers.begin(), numbers.end(), 0);
            succeed(nc_put_var_double(group, id, numbers.data()));
        }
    }
    succeed(nc_close(file));
    return path;
}

const std::pair<std::string, std::size_t> chain{"chain", 2};
const std::pair<std::string, std::size_t> draw{"draw", 2};
const std::pair<std::string, std::size_t> site{"site", 2};

} // namespace

TEST_CASE("InferenceData is read in any order of dimensions and any type of number") {
    const auto file = file_of({{"posterior", "a", {chain, draw, site}, NC_FLOAT},
                               {"posterior", "b", {site, draw, chain}, NC_INT64},
                               {"posterior", "fixed", {site}},
                               {"warmup_posterior", "early", {chain, draw}},
                               {"sample_stats", "diverging", {chain, draw}, NC_BYTE},
                               {"sample_stats", "lp", {draw, chain}}});
    CHECK(elements_read(reading({file})) == Elements{{"a[elm]", {0, 2, 4, 6}},
                                                     {"a[ash]", {1, 3, 5, 7}},
                                                     {"b[elm]", {0, 2, 1, 3}},
                                                     {"b[ash]", {4, 6, 5, 7}},
                                                     {"divergent__", {0, 1, 2, 3}},
                                                     {"lp__", {0, 2, 1, 3}}});
}

TEST_CASE("a coordinate of times gives dates as labels, and one of numbers those numbers") {
    const auto last_name = [](const std::string& units) {
        const auto file = file_of({{"posterior", "when", {{"when", 2}}, NC_INT64, units},
                                   {"posterior", "a", {chain, draw, {"when", 2}}}});
        return elements_read(reading({file})).rbegin()->first;
    };
    CHECK(last_name("days since 2024-02-28 00:00:00") == "a[2024-02-29]");
    CHECK(last_name("days since 1969-12-30") == "a[1969-12-31]");
    CHECK(last_name("hours since 2023-12-31T23:30:00") == "a[2024-01-01T00:30:00]");
    CHECK(last_name("metres") == "a[1]");
}

TEST_CASE("a number that is marked as missing is not taken for a draw") {
    const auto file = file_of({{"posterior", "a", {chain, draw}, NC_INT, "", 2}});
    const std::vector<double> draws = elements_read(reading({file})).at("a");
    CHECK(draws[1] == 1);
    CHECK(std::isnan(draws[2]));
}

TEST_CASE("each outcome's log likelihood is read once, under its name") {
    const auto file = file_of({{"posterior", "mu", {chain, draw}},
                               {"posterior", "log_lik", {chain, draw}},
                               {"log_likelihood", "y", {chain, draw}},
                               {"log_likelihood", "z", {draw, chain}}});
    CHECK(elements_read(reading({file})) ==
          Elements{{"mu", {0, 1, 2, 3}}, {"log_lik.y", {0, 1, 2, 3}}, {"log_lik.z", {0, 2, 1, 3}}});
}

TEST_CASE("InferenceData that is truncated, mismatched, empty or too large is refused") {
    const auto file = file_of({{"posterior", "a", {chain, draw, site}}});
    const std::string whole = read_file(file);
    for (const std::size_t size : {std::size_t{8}, whole.size() / 2, whole.size() - 1}) {
        CHECK_THAT(refusal(reading({write_file(fresh_folder() / "cut.nc", whole.substr(0, size))})),
                   ContainsSubstring("'cut.nc' is truncated or damaged"));
    }
    const auto refused = [](const std::vector<Counting>& variables) {
        return refusal(reading({file_of(variables)}));
    };
    CHECK_THAT(refused({{"predictions", "a", {chain, draw}}}), ContainsSubstring("no posterior draws"));
    CHECK_THAT(refused({{"posterior", "a", {chain, draw, draw}}}), ContainsSubstring("no posterior draws"));
    CHECK_THAT(refused({{"posterior", "a", {chain, draw}}, {"log_likelihood", "y", {chain, {"draw", 3}}}}),
               ContainsSubstring("'y' has 2 chains of 3 draws"));
    CHECK_THAT(refused({{"posterior", "a", {{"chain", 5000}, draw}}}), ContainsSubstring("limit"));
    CHECK_THAT(refused({{"posterior", "a", {chain, {"draw", 100'000'001}}}}), ContainsSubstring("limit"));
    CHECK_THAT(refused({{"posterior", "a", {chain, draw, {"i", 1000}}},
                        {"posterior", "i", {{"i", 1000}, {"letters", 300'000}}, NC_CHAR}}),
               ContainsSubstring("limit of 256 MiB"));
    CHECK_THAT(refused({{"posterior", "a", {chain, draw, {"i", 100'000}, {"j", 100'000}}}}),
               ContainsSubstring("limit"));
}
