#pragma once

#include "base/registry/registry.hpp"

#include <set>

namespace credence {

/// One entry of a pipeline's `data`, read.
struct DataSource {
    /// The file as the pipeline spells it, or empty for values given in place.
    std::string file{};
    Position position{};
    std::vector<Variable> variables{};
    /// Where each variable stands, if it was given in place.
    std::vector<Position> positions{};
    std::string key{};
    std::map<std::string, std::vector<std::string>> levels{};
    bool drops_missing = false;
    /// The entry with its defaults and an absolute path.
    Config resolved{};
    /// Of the file, and the name of the plugin that read it. Both are empty for a table in memory.
    std::string digest{};
    std::string reader{};
    /// Reads all of the file, the first time. Any thread may call it.
    std::function<const std::vector<Variable>&()> whole{};
    /// Marks the rows that `where` leaves out. Empty if there is no such test.
    std::vector<bool> excluded{};
    /// What the reader and `where` passed over.
    std::vector<std::string> notes{};
    /// By a variable's name: the file's own spelling of it, where that differs.
    std::map<std::string, std::string> respelled{};

    /// One of `variables`, with the values that its reader may have left out. Throws InputError.
    /// Its name may then be spelled as in the file.
    [[nodiscard]] const Variable& filled(const Variable& variable) const;
    /// Gives a variable the name that the pipeline has for it.
    void respell(const std::string& from, const std::string& to);
};

using DataSources = std::vector<std::shared_ptr<const DataSource>>;

/// The options that every data file takes, beside its reader's own.
const std::vector<Option>& source_options();

/// Paths are relative to `folder`, unless they name one of `tables`. Given a `pipeline`, the columns that it
/// does not mention are read only if they turn out to be needed. `where` is left to `load_data`. Throws
/// InputError.
std::vector<std::shared_ptr<DataSource>> read_sources(const Config& data, const std::filesystem::path& folder,
                                                      const Registry& registry,
                                                      std::span<const MemoryTable> tables,
                                                      const Config* pipeline = nullptr);

/// Data from the embedding program. Throws InputError if a variable's sizes disagree.
std::shared_ptr<const DataSource> source_in_memory(DataSet data);

/// With its labels in one form. Throws likewise.
MemoryTable checked(MemoryTable table);

/// The one among `known` that is `name` but for letter case or Unicode's form. A single letter has none.
std::optional<std::string> same_but_for_case(const std::string& name, std::span<const std::string> known);

/// The sources, in which a variable has taken each of those names that none had, if it differs only in case.
DataSources respelled(DataSources sources, const std::set<std::string>& names);

/// 1 for true and 0 for false, in any letter case.
std::optional<double> truth_of(const std::string& text);
/// Days since 1970-01-01 of a date such as 2024-03-01.
std::optional<double> date_of(std::string_view text);
/// A number, truth value or date, as a pipeline spells it.
std::optional<double> value_of_text(const std::string& text);

/// A number, label, list or list of rows that is written in the pipeline.
Variable variable_in_place(const std::string& name, const Config& value);

} // namespace credence
