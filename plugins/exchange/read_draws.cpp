#include "alignment.hpp"
#include "draws_file.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/measure.hpp>
#include <credence/yielding.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace credence::exchange {
namespace {

bool same_shape(const Shape& left, const Shape& right) {
    return std::equal(left.axes.begin(), left.axes.end(), right.axes.begin(), right.axes.end(),
                      [](const Axis& one, const Axis& other) {
                          return one.size == other.size && !one.levels == !other.levels &&
                                 (!one.levels || one.levels->labels == other.levels->labels);
                      });
}

/// How a file differs from the first, in words that follow its name. Empty if it does not.
std::string difference(const DrawsFile& file, const DrawsFile& first) {
    for (std::size_t index = 0; index < std::max(file.quantities.size(), first.quantities.size()); ++index) {
        if (index == file.quantities.size()) {
            return fmt::format("lacks the column '{}'", first.quantities[index].name);
        }
        const Quantity& own = file.quantities[index];
        if (index == first.quantities.size()) {
            return fmt::format("has the extra column '{}'", own.name);
        }
        const Quantity& expected = first.quantities[index];
        if (own.name != expected.name) {
            return fmt::format("has the column '{}' in place of '{}'", own.name, expected.name);
        }
        if (!same_shape(own.shape, expected.shape)) {
            return own.shape.describe() == expected.shape.describe()
                       ? fmt::format("has other labels for '{}'", own.name)
                       : fmt::format("has '{}' as {}, not {}", own.name, own.shape.describe(),
                                     expected.shape.describe());
        }
    }
    if (file.provenance.prior != first.provenance.prior) {
        return file.provenance.prior ? "has draws of the prior, not the posterior"
                                     : "has draws of the posterior, not the prior";
    }
    if (kind_name(file.provenance) != kind_name(first.provenance)) {
        return fmt::format("has draws of the kind '{}', not '{}'", kind_name(file.provenance),
                           kind_name(first.provenance));
    }
    return file.length == first.length
               ? ""
               : fmt::format("has {} draws per chain, not {}", file.length, first.length);
}

/// Draws count as chains, and are judged so, unless a file says otherwise or has a column that only Stan's
/// approximations write.
Draws::Kind kind_of(const DrawsFile& file) {
    const bool fitted = std::ranges::any_of(file.quantities, [](const Quantity& quantity) {
        return quantity.name == "lp_approx__" || quantity.name == "log_g__" || quantity.name == "log_q__";
    });
    return file.provenance.kind.value_or(fitted ? Draws::Kind::approximate : Draws::Kind::chains);
}

/// PyMC marks the draws that reached the limit, in place of stating it. 0 if none did.
std::size_t depth_reached(const Draws& draws) {
    const std::vector<double> reached = draws.read_statistic("reached_max_treedepth__");
    const std::vector<double> depth = draws.read_statistic("treedepth__");
    Provenance found;
    for (std::size_t draw = 0; draw < std::min(reached.size(), depth.size()); ++draw) {
        read_depth(found, reached[draw] == 1 && depth[draw] > static_cast<double>(found.max_depth)
                              ? depth[draw]
                              : 0);
    }
    return found.max_depth;
}

class ReadDraws final : public Step, public ChoosesYields {
public:
    explicit ReadDraws(const StepSetup& setup) : names_(setup.options().config("files")) {
        if (names_.items().empty()) {
            throw InputError(names_.position(), "`files` lists no file");
        }
        std::vector<std::filesystem::path> paths;
        for (const Config& name : names_.items()) {
            const std::filesystem::path path = canonical(setup.file(name));
            if (std::count(paths.begin(), paths.end(), path) > 0) {
                throw InputError(name.position(), fmt::format("'{}' is listed twice", name.text()),
                                 "a chain always agrees with its copy, which would flatter R-hat and ESS");
            }
            paths.push_back(path);
            try {
                add(setup.draws_file(name), name);
            } catch (const InputError& error) {
                throw error.placed(name.position());
            }
        }
        alignment_ = align(files_[0]->quantities, setup.model());
    }

    [[nodiscard]] std::vector<Yield> yields() const override { return {product()}; }

    void run(StepContext& context) override {
        const std::size_t length = files_[0]->length;
        const auto writer = context.write_draws(alignment_.quantities, chains_.size(), kind_of(*files_[0]));
        std::atomic<std::size_t> done = 0;
        parallel_for(chains_.size(), [&](std::size_t chain) {
            std::vector<double> row(alignment_.sources.size());
            const auto store = [&](std::span<const double> found) {
                if (found.size() != files_[0]->width()) {
                    throw std::logic_error("a reader gave a draw that does not fit its quantities");
                }
                for (std::size_t column = 0; column < row.size(); ++column) {
                    row[column] = found[alignment_.sources[column]];
                }
                for (const Recovery& recovery : alignment_.recoveries) {
                    recovery.apply(row);
                }
                writer->append(chain, row);
                context.progress(static_cast<double>(++done) / static_cast<double>(length * chains_.size()));
            };
            try {
                files_[chains_[chain].file]->read(chains_[chain].chain, store);
            } catch (const InputError& error) {
                throw error.placed(names_.items()[chains_[chain].file].position());
            }
        });
        Results& results = context.results();
        results.set("chains", chains_.size());
        results.set("draws", length);
        Table& table = results.add_table("quantities", {"name", "shape"});
        for (const Quantity& quantity : alignment_.quantities) {
            if (!quantity.name.ends_with("__")) {
                table.rows.push_back({quantity.name, quantity.shape.describe()});
            }
        }
        report_measures(files_[0]->measures, results);
        const std::shared_ptr<const Draws> draws = writer->finish();
        std::size_t max_depth = depth_reached(*draws);
        for (const auto& file : files_) {
            results.warnings.insert(results.warnings.end(), file->warnings.begin(), file->warnings.end());
            if (const std::size_t stated = file->provenance.max_depth; stated > 0) {
                max_depth = max_depth > 0 ? std::min(max_depth, stated) : stated;
            }
        }
        if (max_depth > 0) {
            results.set("max_depth", max_depth);
        }
        results.warnings.insert(results.warnings.end(), alignment_.warnings.begin(),
                                alignment_.warnings.end());
        results.notes.insert(results.notes.end(), alignment_.notes.begin(), alignment_.notes.end());
        if (files_[0]->provenance.prior) {
            results.notes.emplace_back("these are draws of the prior, and later steps take them as such");
        } else if (draws->kind() == Draws::Kind::approximate) {
            results.notes.emplace_back("these draws come from an approximation to the posterior, not from "
                                       "chains, so R-hat and ESS can't tell how good it is");
        }
        context.yield(product(), draws);
    }

private:
    [[nodiscard]] const char* product() const {
        return files_[0]->provenance.prior ? Draws::prior : Draws::posterior;
    }

    struct Chain {
        std::size_t file;
        std::size_t chain;
    };

    void add(std::unique_ptr<DrawsFile> file, const Config& name) {
        if (file->chains == 0 || file->length == 0 || file->width() == 0) {
            throw InputError(fmt::format("'{}' holds no draws", name.text()));
        }
        if (const std::string fault = files_.empty() ? "" : difference(*file, *files_[0]); !fault.empty()) {
            throw InputError(
                fmt::format("'{}' does not match '{}': it {}", name.text(), names_.items()[0].text(), fault),
                "the files must be chains of one model, with the same columns and length");
        }
        if (chains_.size() + file->chains > most_chains) {
            throw InputError(fmt::format("the files hold more chains than the limit of {}", most_chains));
        }
        for (std::size_t chain = 0; chain < file->chains; ++chain) {
            chains_.push_back({files_.size(), chain});
        }
        files_.push_back(std::move(file));
    }

    Config names_;
    std::vector<std::unique_ptr<DrawsFile>> files_;
    std::vector<Chain> chains_;
    Alignment alignment_;
};

} // namespace
} // namespace credence::exchange

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "read_draws",
        .help = "Reads draws that another tool or an earlier run made, for the later steps. Saved warm-up "
                "draws are left out, and draws of the prior stay such. Pointwise log likelihoods (`log_lik`) "
                "serve `loo` and `waic`.",
        .options =
            {{.name = "files",
              .type = Option::Type::files,
              .help =
                  "CmdStan's CSV files, one for each chain; a CSV table of draws; ArviZ's NetCDF file; or "
                  "`<id>/draws.json` in a run folder.",
              .required = true}},
        .yields = {Draws::posterior},
        .make = [](const StepSetup& setup) { return std::make_unique<exchange::ReadDraws>(setup); }});
}
