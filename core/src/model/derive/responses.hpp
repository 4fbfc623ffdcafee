#pragma once

#include "model/compile/written_model.hpp"

#include <credence/intervention.hpp>
#include <credence/row_table.hpp>

namespace credence {

/// Model::responses, for the model that was compiled from `source`.
Responses compile_responses(const ModelSource& source, const Model& model, std::span<const Config> names,
                            const Config* at);

/// Reads an option such as `at`, with its names spelled as in the fitted data.
DataSources new_sources(const ModelSource& source, const Config& at);

/// At rows that continue no series. `columns_read` receives the names of those that were needed.
PooledResponses responses_at(const Model& model, std::span<const Config> names, const DataSources& rows,
                             const Position& position, const Pooling& pooling, bool link,
                             std::set<std::string>* columns_read = nullptr);

Intervention compile_intervention(const ModelSource& source, const Model& model,
                                  std::span<const Config::Entry> settings, const Config& outcome);

} // namespace credence
