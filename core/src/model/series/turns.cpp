#include "model/series/turns.hpp"

#include "model/discrete/states.hpp"

namespace credence {
namespace {

/// Follows the names in equations to their own equations.
class TurnFinder {
public:
    TurnFinder(const ModelText& text, const Registry& registry) : text_(text), registry_(registry) {
        for (const Line& line : text.lets) {
            bodies_[line.name] = &line.body;
        }
        for (const Line& line : text.likelihoods) {
            add_columns(line.name, line.name);
        }
        for (const auto* lines : {&text.priors, &text.likelihoods}) {
            for (const Line& line : *lines) {
                bodies_[line.name] = &line.body;
                outcome_of_.erase(line.name);
            }
        }
    }

    /// The equations that one reads, each with whether a lag lies on some way to it.
    std::map<std::string, bool> read_by(const Line& line) {
        seen_.clear();
        found_.clear();
        pending_ = {{&line.body, false, is_prior(line.name)}};
        while (!pending_.empty()) {
            const Visit next = pending_.back();
            pending_.pop_back();
            const bool lags = is_lag(series_call_of(registry_, *next.syntax));
            for (const Syntax& child : next.syntax->children) {
                const bool behind = lags && &child == SeriesArguments(*next.syntax).value;
                pending_.push_back({&child, next.lagged || behind, next.in_prior && !behind});
            }
            if (next.syntax->kind == Syntax::Kind::name) {
                follow(next.syntax->text, next);
            }
        }
        return found_;
    }

private:
    struct Visit {
        const Syntax* syntax;
        bool lagged;
        /// A prior that reads an outcome with no lag, as in mean(y), takes it for data.
        bool in_prior;
    };

    [[nodiscard]] bool is_prior(const std::string& name) const {
        return find_by(text_.priors, &Line::name, name) != nullptr;
    }

    /// A column follows the outcome that is a `let` of it.
    void add_columns(const std::string& name, const std::string& outcome) {
        for (const std::string& part :
             bodies_.contains(name) ? names_in(*bodies_.at(name)) : std::set<std::string>()) {
            if (outcome_of_.try_emplace(part, outcome).second) {
                add_columns(part, outcome);
            }
        }
    }

    void follow(const std::string& written, const Visit& visit) {
        const bool is_column = !bodies_.contains(written) && outcome_of_.contains(written);
        const std::string& name = is_column ? outcome_of_.at(written) : written;
        const bool is_outcome = find_by(text_.likelihoods, &Line::name, name) != nullptr;
        if (!bodies_.contains(name) || (is_outcome && visit.in_prior) ||
            !seen_.emplace(name, visit.lagged, visit.in_prior).second) {
            return;
        }
        if (is_outcome || is_prior(name)) {
            found_[name] = found_[name] || visit.lagged;
        }
        pending_.push_back({bodies_.at(name), visit.lagged, is_prior(name) || visit.in_prior});
    }

    const ModelText& text_;
    const Registry& registry_;
    std::map<std::string, const Syntax*> bodies_;
    std::map<std::string, std::string> outcome_of_;
    std::vector<Visit> pending_;
    std::set<std::tuple<std::string, bool, bool>> seen_;
    std::map<std::string, bool> found_;
};

} // namespace

Turns find_turns(const ModelText& text, const Registry& registry) {
    if (!text.reads_history) {
        return {};
    }
    TurnFinder finder(text, registry);
    std::map<std::string, std::map<std::string, bool>> reads;
    for (const auto* lines : {&text.priors, &text.likelihoods}) {
        for (const Line& line : *lines) {
            if (auto found = finder.read_by(line); found[line.name]) {
                reads[line.name] = std::move(found);
            }
        }
    }
    Turns turns;
    for (const auto& [name, others] : reads) {
        for (const auto& other : others) {
            if (reads.contains(other.first) && reads.at(other.first).contains(name)) {
                turns[name].insert(other.first);
            }
        }
    }
    return turns;
}

Compiled StandIns::resolve(const std::string& name, const Position& position) {
    if (names_.contains(name) && !replaced_.contains(name)) {
        Compiled value = like_(name);
        value.node = add_unbounded_whole(graph_, value.shape.size());
        replaced_[name] = std::move(value);
    }
    return Overlay::resolve(name, position);
}

bool StandIns::affects(const Syntax& syntax) {
    return std::ranges::any_of(Reach(*this, syntax).names,
                               [&](const std::string& name) { return names_.contains(name); });
}

} // namespace credence
