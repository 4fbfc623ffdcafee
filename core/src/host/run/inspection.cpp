#include "host/run/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {

void show_names(const Model& model, Results& results) {
    for (std::vector<std::string>* texts : {&results.warnings, &results.notes}) {
        for (std::string& text : *texts) {
            text = model.with_shown_names(text);
        }
    }
    results.doubt = model.with_shown_names(results.doubt);
    for (auto& entry : results.values) {
        if (const auto* text = std::get_if<std::string>(&entry.second.content())) {
            entry.second = model.with_shown_names(*text);
        }
    }
}

void inherit_doubt(const Input& input, Results& results) {
    const std::string& cause = input.report->results.doubt;
    if (cause.empty()) {
        return;
    }
    // A step that only passed a doubt on has named its source already.
    const bool passed_on = std::ranges::count(input.report->results.warnings, cause) > 0;
    const std::string text =
        passed_on ? cause : fmt::format("this rests on '{}', which is doubtful: {}", input.step, cause);
    if (std::ranges::count(results.warnings, text) == 0) {
        results.warnings.push_back(text);
    }
    if (results.doubt.empty()) {
        results.doubt = text;
    }
}

} // namespace credence
