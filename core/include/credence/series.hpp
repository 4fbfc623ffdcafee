#pragma once

// Models whose rows follow each other in time.

#include <credence/response.hpp>

namespace credence {

/// An ability of a distribution of the states 1 to K, given the `previous` state. The host then sums a hidden
/// chain out by a forward and a backward pass. Ask with Distribution::as.
class CREDENCE_API MarkovStep {
public:
    /// Operands: the probabilities in a series' first row, and a matrix with a row for each previous state.
    struct Form {
        std::size_t initial = 0;
        std::size_t transitions = 0;
    };

    static constexpr bool reads_call = true;

    virtual ~MarkovStep() = default;
    [[nodiscard]] virtual Form markov_form() const = 0;
};

/// An ability of a joint prior over labels, which says how it goes on to new ones.
class CREDENCE_API Continuable {
public:
    static constexpr bool reads_call = true;

    virtual ~Continuable() = default;
    /// The subject of `call` has the new labels at the ends of its axes. The result can Draw all of it. Its
    /// operands are those of `call`, and then the subject, with NaN for what is new. Throws InputError.
    [[nodiscard]] virtual std::unique_ptr<Distribution> continued(const Call& call) const = 0;
};

/// Draws these outcomes anew, row by row from the start of each series, so that their lags read the new
/// values. Each response is like a `let` that holds one outcome, with labels as their numbers from 1. Rows
/// that the fit conditions on keep their values. Equal streams of noise give one joint draw of all.
/// Throws InputError.
CREDENCE_API Responses replicate(const Model& model, std::span<const std::string> outcomes);

/// All outcomes at the fitted rows, with their observed values. Where a lag reads one of the `hidden` rows of
/// an outcome, from 0, it gets a draw from the noise. Throws InputError.
CREDENCE_API Responses without_future(const Model& model,
                                      const std::map<std::string, std::vector<std::size_t>>& hidden);

/// The outcomes and `let`s named, or all outcomes, at rows that continue the fitted series: those of the data
/// sources `at`, or else `steps` more in each series. Throws InputError.
CREDENCE_API Responses forecast(const Model& model, std::span<const Config> names, const Config* at,
                                std::size_t steps);

} // namespace credence
