#pragma once

#include "model/compile/definitions.hpp"

namespace credence {

/// New rows, made ready to follow a model's fitted series.
struct Continuation {
    DataSources sources;
    /// How many rows come before the new ones: none, or all the fitted rows, in their order.
    std::size_t history = 0;
    bool forecasts = false;
    /// The outcomes of which the new rows have nothing.
    std::set<std::string> lacking{};
    std::vector<std::string> notes{};
};

/// For `predict`: puts the fitted rows first, if the model reads earlier rows and the new ones come after
/// them. Throws InputError.
Continuation continuation_of(Definitions& fitted, const DataSources& given);

/// For `forecast`: the `given` rows, or else `steps` more in each series. They get the times that they lack,
/// and the columns that are constant within each fitted series. An outcome that reads its own past is taken
/// as given, unless it is among those `asked` for or the rows give every outcome. Throws InputError.
Continuation future_of(Definitions& fitted, const DataSources& given, std::size_t steps,
                       const std::set<std::string>& asked);

} // namespace credence
