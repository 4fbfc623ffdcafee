#include "provenance.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/step.hpp>

#include <credence/sdk/detail/number_writing.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <set>

namespace credence::exchange {
namespace {

/// Stan's readers ask for lp__ even where no sampler gave one; CmdStan writes 0 there.
constexpr std::size_t absent_column = SIZE_MAX;
constexpr std::size_t numbers_per_block = 4096;

/// Percent-encodes what would split a label, or end or start a spreadsheet's cell.
std::string escaped(std::string_view text) {
    std::string result;
    for (const char character : text) {
        if (static_cast<unsigned char>(character) <= ' ' || std::strchr("%,;=\"", character) != nullptr) {
            result += fmt::format("%{:02X}", character);
        } else {
            result += character;
        }
    }
    return result;
}

/// Stan's readers take a dot or colon for an index, and two final underscores for a statistic.
std::string identifier_of(const Quantity& quantity) {
    std::string name = quantity.name;
    std::replace_if(
        name.begin(), name.end(), [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; },
        '_');
    while (quantity.role != Quantity::Role::statistic && name.ends_with("__")) {
        name.pop_back();
    }
    return name;
}

/// What precedes the draws in each file, and which of the draws' columns each of its columns holds.
class Header {
public:
    /// Of the main file, or of the one with what is `apart`. Both begin with lp__.
    Header(const Draws& draws, bool apart) {
        for (const Quantity& quantity : draws.quantities()) {
            taken_.insert(quantity.name);
        }
        const Quantity* log_density = draws.find("lp__");
        if (log_density != nullptr && log_density->role != Quantity::Role::statistic) {
            log_density = nullptr;
        }
        columns.push_back(log_density != nullptr ? log_density->first_column : absent_column);
        for (const bool statistics : {true, false}) {
            for (const Quantity& quantity : draws.quantities()) {
                if (&quantity != log_density && (quantity.role == Quantity::Role::statistic) == statistics &&
                    is_apart(quantity, draws) == apart) {
                    add(quantity);
                }
            }
        }
    }

    std::string comments;
    std::string names = "lp__";
    std::vector<std::size_t> columns;

private:
    void add(const Quantity& quantity) {
        std::string name = identifier_of(quantity);
        if (name != quantity.name) {
            const std::string stem = name;
            for (int copy = 2; !taken_.insert(name).second; ++copy) {
                name = stem + std::to_string(copy);
            }
            comments += fmt::format("# name.{} = {}\n", name, escaped(quantity.name));
        }
        const std::vector<Axis>& axes = quantity.shape.axes;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            if (axes[axis].levels) {
                comments += fmt::format("# column.{0}.{1} = {2}\n# labels.{0}.{1} =", name, axis + 1,
                                        escaped(axes[axis].levels->column));
                for (const std::string& label : axes[axis].levels->labels) {
                    comments += ' ' + escaped(label);
                }
                comments += '\n';
            }
        }
        // Stan's first index changes fastest; our last does.
        const std::size_t size = quantity.shape.size();
        for (std::size_t place = 0; place < size; ++place) {
            names += ',' + name;
            std::size_t element = 0;
            std::size_t rest = place;
            for (const Axis& axis : axes) {
                names += '.' + std::to_string(rest % axis.size + 1);
                element = element * axis.size + rest % axis.size;
                rest /= axis.size;
            }
            columns.push_back(quantity.first_column + element);
        }
    }

    std::set<std::string> taken_;
};

/// Stan's tools read the algorithm and its settings. They know of no sampler but theirs, and take draws with
/// no step size only under `fixed_param`.
std::string settings_of(const StepContext& context) {
    const Draws& draws = context.draws();
    const Provenance provenance = provenance_of(context);
    // None of the warm-up is in the file. CmdStanPy refuses a length of 0.
    const Config& entry = context.inputs(Draws::posterior)[0].report->entry;
    const Config* warmup = entry.entries().empty() ? nullptr : entry.entries()[0].value.find("warmup");
    std::string text =
        fmt::format("# model = credence\n# method = sample\n#   sample\n#     num_samples = {}\n"
                    "#     num_warmup = {}\n#     save_warmup = false\n#     thin = 1\n",
                    draws.length(), std::max(1.0, warmup != nullptr ? warmup->number() : 0));
    if (draws.find("stepsize__") == nullptr) {
        text += "#     algorithm = fixed_param\n";
    } else {
        text += fmt::format(
            "#     algorithm = hmc\n#       hmc\n#         engine = {}\n#         metric = diag_e\n",
            draws.find("treedepth__") != nullptr ? "nuts" : "static");
    }
    if (provenance.max_depth > 0) {
        text += fmt::format("#         {} = {}\n", depth_key, provenance.max_depth);
    }
    return text + fmt::format("# credence_draws = {}\n# {} = {}\n", provenance.prior ? "prior" : "posterior",
                              kind_key, kind_name(provenance));
}

/// Our sampler's metric is in its own coordinates, and not diagonal. So this is what Stan's would aim at: the
/// variances of the unconstrained parameters. Without a model that fits the draws, it is unknown.
std::string inverse_metric(const Model* model, const Draws& draws) {
    if (model == nullptr || !model->matches(draws)) {
        return "nan";
    }
    constexpr std::size_t most_draws = 200;
    const std::unique_ptr<Evaluator> evaluator = model->evaluator();
    std::vector<double> position(evaluator->dimension());
    std::vector<double> means(position.size());
    std::vector<double> squares(position.size());
    double count = 0;
    for (const std::vector<double>& values : model->some_values(draws, most_draws)) {
        evaluator->unconstrain(values, position);
        ++count;
        for (std::size_t place = 0; place < position.size(); ++place) {
            const double deviation = position[place] - means[place];
            means[place] += deviation / count;
            squares[place] += deviation * (position[place] - means[place]);
        }
    }
    return join(squares, ", ", [&](double sum) { return fmt::format("{:.3g}", sum / count); });
}

class WriteStanCsv final : public Step {
public:
    explicit WriteStanCsv(const Model* model) : model_(model) {}

    [[nodiscard]] std::vector<Need> needs() const override { return {Need::draws()}; }

    void run(StepContext& context) override {
        const Draws& draws = context.draws();
        const std::array headers{Header(draws, false), Header(draws, true)};
        const std::string settings = settings_of(context);
        const std::vector<double> step_sizes = draws.read_statistic("stepsize__");
        const std::string metric = step_sizes.empty() ? "" : inverse_metric(model_, draws);
        const std::filesystem::path folder = context.folder();
        files_per_chain_ = headers[1].columns.size() > 1 ? 2 : 1;
        if (files_per_chain_ > 1) {
            create_directories(folder / hidden_name);
        }
        parallel_for(draws.chains() * files_per_chain_, [&](std::size_t job) {
            const std::size_t chain = job / files_per_chain_;
            const bool apart = job % files_per_chain_ == 1;
            const Header& header = headers.at(apart ? 1 : 0);
            const std::string name = fmt::format("chain-{}.csv", chain + 1);
            const std::filesystem::path file = apart ? folder / hidden_name / name : folder / name;
            std::ofstream stream(file, std::ios::binary);
            stream << settings << fmt::format("# id = {}\n", chain + 1)
                   << (!apart && files_per_chain_ > 1 ? fmt::format("# {} = {}\n", hidden_key, name) : "")
                   << header.comments << header.names << '\n';
            if (!step_sizes.empty()) {
                stream << fmt::format("# Adaptation terminated\n# Step size = {}\n"
                                      "# Diagonal elements of inverse mass matrix:\n# {}\n",
                                      step_sizes[chain * draws.length()], metric);
            }
            write_chain(context, chain, header.columns, stream);
            // CmdStanPy looks for this block. With a time in it, one seed would not always give one file.
            stream << "# \n#  Elapsed Time: not recorded\n# \n";
            stream.close();
            if (!stream) {
                throw std::system_error(errno, std::generic_category(),
                                        "can't write '" + file.string() + "'");
            }
        });
        context.results().set("files", draws.chains());
    }

private:
    void write_chain(StepContext& context, std::size_t chain, std::span<const std::size_t> columns,
                     std::ostream& stream) {
        const Draws& draws = context.draws();
        const std::size_t width = draws.columns();
        const std::size_t block_length =
            std::min(draws.length(), std::max<std::size_t>(16, numbers_per_block / columns.size()));
        std::vector<double> block(block_length * width);
        std::string text(block_length * columns.size() * widest_number, '\0');
        for (std::size_t first = 0; first < draws.length(); first += block_length) {
            const std::size_t count = std::min(block_length, draws.length() - first);
            draws.read(chain, {first, count, 0, width}, std::span(block).first(count * width));
            char* out = text.data();
            for (std::size_t draw = 0; draw < count; ++draw) {
                for (const std::size_t column : columns) {
                    out = write_number(out, column == absent_column ? 0 : block[column * count + draw]);
                    *out++ = ',';
                }
                out[-1] = '\n';
            }
            stream.write(text.data(), out - text.data());
            context.progress(static_cast<double>(written_ += count) /
                             static_cast<double>(draws.length() * draws.chains() * files_per_chain_));
        }
    }

    const Model* model_;
    std::size_t files_per_chain_ = 1;
    std::atomic<std::size_t> written_ = 0;
};

} // namespace
} // namespace credence::exchange

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "write_stan_csv",
        .help =
            "Writes the draws as CmdStan does, one file per chain: chain-1.csv, ... Elements are numbered, "
            "as in a.1; comments above the header give their labels.",
        .make = [](const StepSetup& setup) {
            return std::make_unique<exchange::WriteStanCsv>(setup.model());
        }});
}
