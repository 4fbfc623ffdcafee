#include "base/data/labelled.hpp"

#include "base/data/columns.hpp"

#include <fmt/core.h>

namespace credence {
namespace {

class LabelledColumns : public LabelledData {
public:
    LabelledColumns(const DataSources& sources, const std::shared_ptr<Remarks>& remarks)
        : columns_(sources, {}, remarks) {
        std::set<std::string> seen;
        for (const auto& source : sources) {
            for (const Variable& variable : source->variables) {
                if (seen.insert(variable.name).second) {
                    names_.push_back(variable.name);
                }
            }
        }
    }

    [[nodiscard]] std::vector<std::string> names() const override { return names_; }

    [[nodiscard]] Labels read(const std::string& name) override {
        const Column& column = find(name);
        Coding coding = column.coding();
        return {std::move(coding.levels), std::move(coding.codes), column.source->drops_missing};
    }

    [[nodiscard]] std::optional<Numbers> numbers(const std::string& name) override {
        const Column& column = find(name);
        if (!column.numbers) {
            return std::nullopt;
        }
        return Numbers{*column.numbers, column.levels != nullptr, column.source->drops_missing};
    }

private:
    const Column& find(const std::string& name) {
        const Column* column = columns_.find(name);
        if (column == nullptr) {
            throw InputError(fmt::format("the data has no column '{}'", name), suggest(name, names_));
        }
        if (column->shape.rank() > 1) {
            throw InputError(column->position, fmt::format("'{}' is {}, and a column is needed", name,
                                                           column->shape.describe()));
        }
        return *column;
    }

    Columns columns_;
    std::vector<std::string> names_;
};

} // namespace

LabelledData::~LabelledData() = default;

std::unique_ptr<LabelledData> label_columns(const DataSources& sources,
                                            const std::shared_ptr<Remarks>& remarks) {
    return std::make_unique<LabelledColumns>(sources, remarks);
}

} // namespace credence
