#include "conventions.hpp"

#include "dates.hpp"
#include "numbers.hpp"
#include "text.hpp"

#include <algorithm>

namespace credence::readers {
namespace {

std::vector<std::string> texts_of(const Options& options, std::string_view name) {
    std::vector<std::string> texts;
    if (options.has(name)) {
        for (const Config& item : options.config(name).items()) {
            texts.push_back(item.text());
        }
    }
    return texts;
}

bool contains(const std::vector<std::string>& texts, std::string_view text) {
    return std::find(texts.begin(), texts.end(), text) != texts.end();
}

} // namespace

std::vector<Option> Conventions::options() {
    return {
        encoding_option(),
        {.name = "date_format",
         .help =
             "How dates other than YYYY-MM-DD are written: DD/MM/YYYY, or as for strptime, \"%d %b %Y\"."},
        {.name = "missing_values",
         .type = Option::Type::texts,
         .help = "What else marks a missing value, beside an empty cell, NA and NaN: [n/a, -999]."},
        {.name = "labels",
         .type = Option::Type::texts,
         .help = "Columns to keep as text, though most of their cells look like numbers or dates."}};
}

Conventions::Conventions(const Options& options)
    : date_format_(options.has("date_format") ? date_format_of(options.config("date_format")) : ""),
      missing_values_(texts_of(options, "missing_values")), label_columns_(texts_of(options, "labels")) {
    for (const std::string& mark : missing_values_) {
        if (double number = 0; read_plain(mark, number) && !is_code(mark)) {
            missing_numbers_.push_back(number);
        }
    }
    if (const Config* levels = options.resolved().find("levels")) {
        for (const Config::Entry& entry : levels->entries()) {
            levelled_columns_.push_back(entry.key.text());
        }
    }
}

bool Conventions::is_missing(std::string_view cell) const {
    return cell.empty() || cell == "NA" || cell == "NaN" || cell == "nan" || contains(missing_values_, cell);
}

bool Conventions::is_missing(double number) const {
    return std::find(missing_numbers_.begin(), missing_numbers_.end(), number) != missing_numbers_.end();
}

bool Conventions::holds_labels(std::string_view column) const {
    return contains(label_columns_, column);
}

bool Conventions::has_levels(std::string_view column) const {
    return contains(levelled_columns_, column);
}

} // namespace credence::readers
