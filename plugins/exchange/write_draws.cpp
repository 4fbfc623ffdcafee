#include <credence/detail/lists.hpp>
#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/cells.hpp>
#include <credence/sdk/detail/number_writing.hpp>
#include <credence/sdk/statistics/columns.hpp>

#include <fstream>

namespace credence::exchange {
namespace {

class WriteDraws final : public Diagnostic {
public:
    explicit WriteDraws(const StepSetup& setup) : variables_(chosen_variables(setup)) {}

    void diagnose(const Draws& draws, StepContext& context) override {
        const std::vector<Column> columns = select_columns(draws.quantities(), variables_);
        const std::filesystem::path file = context.folder() / "draws.csv";
        std::ofstream stream(file, std::ios::binary);
        stream << ".chain,.iteration,.draw"
               << join(columns, "", [](const Column& column) { return "," + csv_cell(column.name); }) << '\n';
        const std::size_t width = draws.columns();
        const std::size_t step = std::max<std::size_t>(16, 4096 / width);
        std::vector<double> block(step * width);
        std::string text(step * (columns.size() + 3) * widest_number, '\0');
        for (std::size_t done = 0, count = 0; done < draws.chains() * draws.length(); done += count) {
            const std::size_t chain = done / draws.length();
            const std::size_t first = done % draws.length();
            count = std::min(step, draws.length() - first);
            draws.read(chain, {first, count, 0, width}, std::span(block).first(count * width));
            char* out = text.data();
            for (std::size_t draw = 0; draw < count; ++draw) {
                out = fmt::format_to(out, "{},{},{}", chain + 1, first + draw + 1, done + draw + 1);
                for (const Column& column : columns) {
                    *out++ = ',';
                    out = write_number(out, block[column.index * count + draw]);
                }
                *out++ = '\n';
            }
            stream.write(text.data(), out - text.data());
            context.progress(static_cast<double>(done) /
                             static_cast<double>(draws.chains() * draws.length()));
        }
        stream.close();
        if (!stream) {
            throw std::system_error(errno, std::generic_category(), "can't write '" + file.string() + "'");
        }
        context.results().set("columns", columns.size());
    }

private:
    Config variables_;
};

} // namespace
} // namespace credence::exchange

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DiagnosticDeclaration{
        .name = "write_draws",
        .help = "Writes draws.csv to its own folder: a row for each draw, with .chain, .iteration, .draw and "
                "the names that results show.",
        .options = {variables_option()},
        .make = [](const StepSetup& setup) { return std::make_unique<exchange::WriteDraws>(setup); }});
}
