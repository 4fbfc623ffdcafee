#pragma once

#include <credence/options.hpp>
#include <credence/shape.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>

namespace credence {

/// A column of a table, or a named number, vector or matrix.
struct Variable {
    std::string name;
    Shape shape{};
    /// NaN is missing. Empty if the variable is text.
    std::vector<double> numbers{};
    /// Each element as typed; "" is missing. Needed for text, and for numbers whose spelling
    /// matters when they serve as labels (007, TRUE, a date).
    std::vector<std::string> labels{};
    /// If set, why the variable can't be used. It is raised only when a model uses it.
    std::optional<InputError> fault{};
    /// Its labels in order, if the file gives them one. Otherwise they are sorted.
    std::vector<std::string> levels{};
    /// For numbers without labels: how many zeros each was typed with after its last decimal, which tells the
    /// group 1.10 from 1.1. Empty if none has any.
    std::vector<std::uint8_t> zeros{};
    /// Said if a pipeline uses the variable.
    std::string note{};
    /// Optional: where an element stands in the file, for messages: "sheet 'Results', cell C5".
    std::function<std::string(std::size_t element)> place{};
};

/// The variables of one source.
struct DataSet {
    std::vector<Variable> variables{};
    /// What the reader passed over, each with the file's name.
    std::vector<std::string> notes{};
};

/// Data in the embedding program's memory. A pipeline names it wherever it could name a data file.
struct MemoryTable {
    std::string name;
    std::shared_ptr<const DataSet> data;
    /// Those of a source, as YAML: "{key: county, levels: {size: [small, large]}, missing: drop, where: age >
    /// 17}".
    std::string options{};
    /// Whether it is among the pipeline's `data`. Unless that names it, it takes the place of a file there,
    /// or is added.
    bool is_data = true;
};

/// What Variable::zeros holds for a number as it was typed: 1 for 1.10, and 0 for 1.1 or 1.0.
inline std::uint8_t zeros_of(std::string_view typed) {
    if (!typed.ends_with('0')) {
        return 0;
    }
    const std::size_t last = typed.find_last_not_of('0');
    const std::size_t mark = typed.find_last_not_of("0123456789");
    const bool in_decimals = mark < last && (typed[mark] == '.' || typed[mark] == ',');
    return in_decimals ? static_cast<std::uint8_t>(typed.size() - 1 - last) : 0;
}

/// Text as labels are compared: in Unicode's NFC. What is not UTF-8 stays as it is.
CREDENCE_API std::string normalised(std::string_view text);
/// The same, without its letter case.
CREDENCE_API std::string folded(std::string_view text);

/// Reads one kind of data file.
class CREDENCE_API Reader {
public:
    virtual ~Reader();
    /// The file exists and is within the limit on size. Throws InputError, naming the row and column.
    [[nodiscard]] virtual DataSet read(const std::filesystem::path& file) const = 0;
    /// Gives the same variables, but may leave out the values of those that are not `wanted`, to save memory.
    /// If one of them is needed after all, the host calls `read`.
    [[nodiscard]] virtual DataSet read_some(const std::filesystem::path& file,
                                            const std::function<bool(const std::string&)>& /*wanted*/) const {
        return read(file);
    }
};

struct ReaderDeclaration {
    std::string name;
    std::string help{};
    /// In lower case, with the dot: ".csv", ".csv.gz". The longest that fits a file counts.
    std::vector<std::string> extensions{};
    std::vector<Option> options{};
    std::function<std::unique_ptr<Reader>(const Options&)> make{};
};

} // namespace credence
