#include "table_formats.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/cells.hpp>
#include <credence/step.hpp>

#include <set>

namespace credence::exchange {
namespace {

/// A table may be named for an outcome, which may be any text.
std::string file_stem(std::string name, std::set<std::string>& taken) {
    constexpr std::size_t longest = 200;
    std::ranges::replace_if(
        name,
        [](unsigned char byte) {
            return byte < ' ' ||
                   std::string_view(R"(/\:*?"<>|)").find(static_cast<char>(byte)) != std::string_view::npos;
        },
        '_');
    while (name.size() > longest ||
           (name.size() == longest && static_cast<unsigned char>(name.back()) >= 0x80)) {
        name.pop_back();
    }
    std::string stem = name;
    for (int copy = 2; !taken.insert(folded(stem)).second; ++copy) {
        stem = name + "-" + std::to_string(copy);
    }
    return stem;
}

class WriteTables final : public Step {
public:
    explicit WriteTables(const Options& options)
        : format_(options.text("format")), digits_(static_cast<int>(options.count("digits"))) {}

    void run(StepContext& context) override {
        for (const StepReport* step : context.record().steps) {
            const Results& results = step->results;
            if (step->status != StepReport::Status::done || step->plugin == "write_tables") {
                continue;
            }
            for (const Table& table : results.tables) {
                write(step->id, table, context);
            }
            if (!results.values.empty() && find_by(results.tables, &Table::name, "values") == nullptr) {
                write(step->id,
                      {"values",
                       {"name", "value"},
                       mapped(results.values,
                              [](const auto& one) {
                                  return std::vector<Value>{one.first, one.second};
                              })},
                      context);
            }
        }
        context.results().set("files", stems_.size());
    }

private:
    void write(const std::string& step, const Table& table, StepContext& context) {
        context.progress(0);
        const std::string stem = context.folder() / file_stem(step + "." + table.name, stems_);
        if (format_ == "xlsx") {
            write_workbook(table, stem + ".xlsx");
        } else if (format_ == "markdown") {
            write_whole(stem + ".md", as_markdown(table, digits_));
        } else if (format_ == "latex") {
            write_whole(stem + ".tex", as_latex(table, digits_));
        } else {
            write_whole(stem + ".csv", as_csv(table));
        }
    }

    std::string format_;
    int digits_;
    std::set<std::string> stems_;
};

} // namespace
} // namespace credence::exchange

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "write_tables",
        .help = "Writes each earlier step's tables and values to its own folder, as <step>.<table>.csv.",
        .options = {{.name = "format",
                     .preset = "csv",
                     .help = "Of the files.",
                     .choices = {"csv", "xlsx", "markdown", "latex"}},
                    {"digits", Option::Type::number, "3",
                     "The significant digits of Markdown and LaTeX. CSV holds all, and a workbook 16.",
                     range::whole(1, 17)}},
        .scope = StepDeclaration::Scope::run,
        .make = [](const StepSetup& setup) {
            return std::make_unique<exchange::WriteTables>(setup.options());
        }});
}
