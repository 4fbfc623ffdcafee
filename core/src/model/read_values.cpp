#include <credence/discrete.hpp>

#include "base/config/maps.hpp"
#include "model/kept_values.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>

namespace credence {
namespace {

/// Reads the dimensions of `parameter` from `axis` on, and moves `next` past them.
void read_axis(const Quantity& parameter, std::size_t axis, const Config& given, double*& next) {
    if (axis == parameter.shape.rank() && given.kind() != Config::Kind::list) {
        *next++ = given.number();
        return;
    }
    if (axis == parameter.shape.rank() || given.kind() == Config::Kind::map ||
        given.items().size() != parameter.shape.axes[axis].size) {
        const std::size_t count = given.items().size();
        throw InputError(
            given.position(),
            fmt::format("'{}' is {}, but this {}", parameter.name, parameter.shape.describe(),
                        given.kind() == Config::Kind::list ? fmt::format("is a list of {}", count)
                                                           : "is no list"),
            "give a vector as a list in the order of its labels, and a matrix as a list of rows");
    }
    for (const Config& item : given.items()) {
        read_axis(parameter, axis + 1, item, next);
    }
}

/// Gives false if no kept quantity, or element of one, has that name.
bool read_kept(const Model& model, const Config::Entry& entry, KeptValues& kept) {
    const std::string name = plain_name(entry.key);
    for (const Quantity& quantity : model.quantities()) {
        if (quantity.role != Quantity::Role::kept || !name.starts_with(quantity.name)) {
            continue;
        }
        const std::size_t number = &quantity - model.quantities().data();
        if (name == quantity.name) {
            std::vector<double> values(quantity.shape.size());
            double* next = values.data();
            read_axis(quantity, 0, entry.value, next);
            kept.add(number, 0, values, entry.key.position());
            return true;
        }
        for (std::size_t element = 0; element < quantity.shape.size(); ++element) {
            if (name == quantity.shape.element_name(quantity.name, element)) {
                kept.add(number, element, std::array{entry.value.number()}, entry.key.position());
                return true;
            }
        }
    }
    return false;
}

} // namespace

std::string Model::with_shown_names(std::string_view text) const {
    const std::map<std::string, std::string>& names = compiled_model_of(*this).source().shown_names;
    const auto in_name = [](unsigned char byte) {
        return std::isalnum(byte) != 0 || byte == '_' || byte == '.' || byte >= 0x80;
    };
    std::string result;
    while (!text.empty()) {
        std::string word(text.begin(), std::max(std::ranges::find_if_not(text, in_name), text.begin() + 1));
        // A name may end a sentence.
        if (word.size() > 1 && word.ends_with('.') && !names.contains(word)) {
            word.pop_back();
        }
        text.remove_prefix(word.size());
        result += names.contains(word) ? names.at(word) : word;
    }
    return result;
}

std::vector<double> Model::read_values(const Config& given, bool all) const {
    const CompiledModel& model = compiled_model_of(*this);
    const std::span<const Quantity> parameters = quantities().first(model.written().parameter_count);
    std::vector<double> values(value_count(), not_a_number);
    KeptValues kept(model);
    for (const Config::Entry& entry : given.entries()) {
        const Quantity* parameter = find_by(parameters, &Quantity::name, entry.key.text());
        if (parameter == nullptr && !read_kept(*this, entry, kept)) {
            require_known_keys(
                Config::of_entries({entry}),
                mapped(parameters, [&](const Quantity& one) { return with_shown_names(one.name); }),
                "a parameter");
            throw InputError(entry.key.position(), fmt::format("'{}' takes no value here", entry.key.text()),
                             "give the names that `summary` lists");
        }
        if (parameter != nullptr && all && !is_continuous(*this, *parameter)) {
            throw InputError(entry.value.position(),
                             fmt::format("'{}' is summed out, so it takes no value here", parameter->name),
                             "to hold it at one value, move it to `data`");
        }
        if (parameter != nullptr) {
            double* next = &values[parameter->first_column];
            read_axis(*parameter, 0, entry.value, next);
        }
    }
    kept.solve(values);
    for (const Quantity& parameter : parameters) {
        const auto own = std::span(values).subspan(parameter.first_column, parameter.shape.size());
        if (any_nan(own) && is_continuous(*this, parameter) && (all || !std::ranges::all_of(own, is_nan))) {
            throw InputError(
                given.position(),
                fmt::format("the parameter '{}' has no value here", with_shown_names(parameter.name)),
                "give it " + parameter.shape.describe());
        }
    }
    return values;
}

} // namespace credence
