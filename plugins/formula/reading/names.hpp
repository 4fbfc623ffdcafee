#pragma once

// Names, labels and numbers as a model's expressions spell them.

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace credence::formula {

/// Of the name that starts `text`; 0 if none does.
std::size_t name_length(std::string_view text);
/// In backticks, if it needs them.
std::string spelled(const std::string& name);
/// In quotes. Throws InputError if it holds both kinds.
std::string quoted_label(const std::string& label);
/// The reverse. Any other text stays as it is.
std::string unquoted(const std::string& text);

/// Puts the values in place of their names in braces. Other braces stay.
std::string filled(std::string_view text, const std::map<std::string, std::string>& values);

/// Without parentheses around the whole.
std::string unwrapped(const std::string& expression);
/// In parentheses, unless it is a name, a number, a call or an index.
std::string as_operand(const std::string& expression);
/// `n`, if `difference` is written as `n - name`. Otherwise empty.
std::string minuend(const std::string& difference, const std::string& name);
std::string without_spaces(std::string text);
/// To two significant digits of `scale`.
std::string rounded(double value, double scale);
inline std::string digits(double scale) {
    return rounded(scale, scale);
}

/// Gives out plain names that hide no column and differ from each other.
class Namer {
public:
    explicit Namer(const std::vector<std::string>& columns) : taken_(columns.begin(), columns.end()) {}

    std::string fresh(const std::string& wish);
    /// With the underscore that keeps it out of the results' tables.
    std::string hidden(const std::string& wish) { return fresh("_" + wish); }

private:
    std::set<std::string> taken_;
};

} // namespace credence::formula
