#pragma once

// Text and data as pieces of HTML. The page's script draws what is in each `script` element here.

#include <credence/model.hpp>
#include <credence/record.hpp>
#include <credence/sdk/detail/cells.hpp>

namespace credence::report {

/// Any text, to be shown as it is, in an element or an attribute.
std::string escaped(std::string_view text);
/// The same, but that what stands between backticks is set as code.
std::string prose(std::string_view text);

/// To a step's section.
std::string link_to(const std::string& id);

/// A long table keeps its first rows, or its worst if it has a column `rhat` or `pareto_k`. `chains` sets the
/// limit below which an effective sample size is marked. `mass` is that of its intervals, or 0. With a
/// `run_page`, the first column holds the numbers of a sweep's runs, and links each to that file in its
/// folder.
std::string table_html(const Table& table, std::size_t chains, double mass, std::string_view run_page = {});
/// That of a step's intervals, or 0 if it has no such option.
double mass_of(const StepReport& step);

std::string values_html(const Results& results);
std::string figure_html(const Figure& figure, std::size_t number);
std::string plates_html(const Model& model, std::size_t number);

} // namespace credence::report
