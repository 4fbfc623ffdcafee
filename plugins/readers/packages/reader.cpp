#include "packages/contents.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

#include <set>

namespace credence::readers {
namespace {

class PackageReader final : public Reader {
public:
    explicit PackageReader(const Options& options)
        : conventions_(options), encoding_(options.has("encoding") ? options.text("encoding") : ""),
          as_codes_(mapped(options.config("codes").items(), &Config::text)) {}

    [[nodiscard]] DataSet read(const std::filesystem::path& file) const override {
        return read_some(file, [](const std::string& /*name*/) { return true; });
    }

    [[nodiscard]] DataSet read_some(const std::filesystem::path& file,
                                    const std::function<bool(const std::string&)>& wanted) const override {
        Contents contents = read_contents(file, encoding_, wanted);
        const std::string name = file.filename();
        if (contents.rows == 0) {
            throw InputError(name + " has no rows");
        }
        DataSet data;
        for (Contents::Field& field : contents.fields) {
            data.variables.push_back(field.kept ? variable_of(std::move(field), contents, name)
                                                : Variable{field.name, Shape::vector(contents.rows)});
        }
        refuse_repeated_names(data, name, "variables");
        return data;
    }

private:
    using Code = Contents::Code;

    /// Calls `visit` with each row's code, or with null where that is missing.
    template <class Visit> void for_each_code(const Contents::Field& field, Visit visit) const {
        for (const double number : field.numbers) {
            const Code code = number;
            visit(std::isnan(number) || conventions_.is_missing(number) ? nullptr : &code);
        }
        for (const std::string_view text : field.texts) {
            const Code code = std::string(text);
            visit(text.empty() ? nullptr : &code);
        }
    }

    [[nodiscard]] Variable variable_of(Contents::Field field, const Contents& contents,
                                       const std::string& file) const {
        const auto locate = [&](std::size_t row) {
            return fmt::format("{}, row {}, column {}", file, row + 1, quote(field.name));
        };
        const auto set = contents.label_sets.find(field.label_set);
        Contents::ValueLabels used;
        bool all_labelled = set != contents.label_sets.end() && !is_among(as_codes_, field.name);
        if (all_labelled) {
            for_each_code(field, [&](const Code* code) {
                if (const auto label = code != nullptr ? set->second.find(*code) : set->second.end();
                    label != set->second.end()) {
                    used.insert(*label);
                } else {
                    all_labelled = all_labelled && code == nullptr;
                }
            });
        }
        const auto spell = spelling_for(contents.package, field.format);
        Cells cells;
        if (all_labelled && !used.empty() && is_utf8(field.name)) {
            for_each_code(field, [&](const Code* code) { cells.add(code != nullptr ? used.at(*code) : ""); });
            return labelled(read_column(field.name, cells, conventions_, Decimal::point, locate), cells,
                            used);
        }
        if (field.is_text) {
            cells = std::move(field.texts);
        }
        for (const double number : field.numbers) {
            const auto label = used.find(number);
            const bool missing =
                std::isnan(number) || (label != used.end() && conventions_.is_missing(label->second));
            cells.add(missing ? "" : spell(number));
        }
        const bool has_comma = cells.text().find(',') != std::string_view::npos;
        Variable variable = read_column(field.name, cells, conventions_,
                                        has_comma ? decimal_mark_of(cells) : Decimal::point, locate);
        std::erase_if(used, [&](const auto& entry) { return conventions_.is_missing(entry.second); });
        if (!used.empty() && !field.is_text) {
            // The highest codes are those that often mark a gap.
            const std::vector shown(std::prev(used.end(), std::min<std::ptrdiff_t>(std::ssize(used), 4)),
                                    used.end());
            variable.note = fmt::format(
                "{} of {} stays numbers, as only some of its values have labels: {}. List any that mark a "
                "gap under "
                "`missing_values`",
                quote(field.name), file, join(shown, ", ", [&](const auto& entry) {
                    return fmt::format("{} is {}", spell(std::get<double>(entry.first)), quote(entry.second));
                }));
        }
        return variable;
    }

    /// Labels that all read as values keep those too. No word among them is a slip.
    [[nodiscard]] Variable labelled(Variable variable, const Cells& cells,
                                    const Contents::ValueLabels& used) const {
        variable.fault.reset();
        variable.zeros.clear();
        variable.labels.clear();
        for (const std::string_view cell : cells) {
            const bool missing = variable.numbers.empty()
                                     ? conventions_.is_missing(cell)
                                     : std::isnan(variable.numbers[variable.labels.size()]);
            variable.labels.emplace_back(missing ? "" : cell);
        }
        std::set<std::string_view> unlisted(variable.labels.begin(), variable.labels.end());
        for (const auto& [code, label] : used) {
            if (unlisted.erase(label) > 0) {
                variable.levels.push_back(label);
            }
        }
        return variable;
    }

    Conventions conventions_;
    std::string encoding_;
    std::vector<std::string> as_codes_;
};

} // namespace
} // namespace credence::readers

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    std::vector<Option> options = readers::Conventions::options();
    options.insert(
        options.begin(),
        {{.name = "codes",
          .type = Option::Type::texts,
          .preset = "[]",
          .help = "Columns that keep their codes, though each value has a label."},
         {.name = "encoding", .help = "How the file's text is encoded, if it does not say so rightly."}});
    plugin.add(ReaderDeclaration{
        .name = "statistics_file",
        .help = "Reads the data of SPSS, Stata or SAS, with its missing codes, dates and value labels.",
        .extensions = {".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"},
        .options = std::move(options),
        .make = [](const Options& given) { return std::make_unique<readers::PackageReader>(given); }});
}
