#include <credence/catalogue.hpp>

#include "host/pipeline/steps.hpp"
#include "model/compile/arguments.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

/// An argument or option.
struct Item {
    std::string name;
    std::string takes;
    std::string help;
};

struct Entry {
    std::string heading;
    std::string help;
    std::vector<Item> items{};
};

Item item_of(const Argument& argument) {
    using Kind = Argument::Kind;
    std::string takes = argument.kind == Kind::groups         ? "a column of labels"
                        : argument.kind == Kind::distribution ? "a distribution"
                        : argument.kind == Kind::kernel       ? "a kernel"
                        : argument.kind == Kind::text         ? "\"text\""
                        : argument.kind == Kind::file         ? "file(\"path\")"
                        : argument.rank == 1                  ? "a vector, each " + argument.range.describe()
                        : argument.rank == 2                  ? "a matrix"
                                                              : argument.range.describe();
    takes += std::string(argument.fixed ? "; no parameters" : "") + (argument.optional ? "; optional" : "");
    for (const std::string& link : argument.links) {
        takes += "; exact for " + link + "(...)";
    }
    return {argument.name, takes, argument.help};
}

Item item_of(const Option& option) {
    using Type = Option::Type;
    const bool numeric = option.type == Type::number || option.type == Type::numbers;
    std::string takes = numeric                      ? option.range.describe()
                        : option.type == Type::flag  ? "true or false"
                        : option.type == Type::map   ? "a map"
                        : option.type == Type::files ? "a path"
                        : option.type == Type::data  ? "a data source"
                        : option.type == Type::any   ? "as described"
                        : option.choices.empty()     ? "text"
                                                     : fmt::format("{}", fmt::join(option.choices, ", "));
    if (option.type == Type::numbers || option.type == Type::texts || option.type == Type::files) {
        takes = "a list, each " + takes;
    }
    return {option.name,
            takes + (option.required         ? "; required"
                     : option.preset.empty() ? ""
                                             : "; default " + option.preset),
            option.help};
}

template <class Declared> std::vector<Item> items_of(std::span<const Declared> declared) {
    return mapped(declared, [](const Declared& one) { return item_of(one); });
}

Entry entry_of(const RegressionDeclaration& family) {
    const std::string link =
        family.name.ends_with('_') ? "" : fmt::format(", with the link {} by default", family.link);
    return {"family: " + family.name,
            fmt::format("{} In a formula it stands for `{}`{}.", family.help, family.call, link),
            mapped(family.parameters, [](const RegressionDeclaration::Parameter& one) {
                return Item{one.name, one.range.describe(), "By default `" + one.prior + "`."};
            })};
}

Entry entry_of(const Declaration& declaration, const Registry& registry) {
    return std::visit(
        [&]<class Kind>(const Kind& any) -> Entry {
            if constexpr (requires { any.arguments; }) {
                return {signature(any.name, any.arguments), any.help, items_of<Argument>(any.arguments)};
            } else if constexpr (std::is_same_v<Kind, ReaderDeclaration>) {
                return {fmt::format("{} ({})", any.name, fmt::join(any.extensions, " ")), any.help,
                        items_of<Option>(any.options)};
            } else if constexpr (std::is_same_v<Kind, DrawsReaderDeclaration>) {
                return {fmt::format("{} ({})", any.name, fmt::join(any.extensions, " ")), any.help};
            } else if constexpr (std::is_same_v<Kind, FrontEndDeclaration>) {
                return {any.name, any.help, items_of<Option>(any.options)};
            } else if constexpr (std::is_same_v<Kind, RegressionDeclaration>) {
                return entry_of(any);
            } else if constexpr (std::is_same_v<Kind, ExecutorDeclaration> ||
                                 std::is_same_v<Kind, InspectorDeclaration> ||
                                 std::is_same_v<Kind, TransformDeclaration> ||
                                 std::is_same_v<Kind, SolverDeclaration>) {
                return {any.name, any.help};
            } else {
                const std::vector<Option> options = as_step(declaration, registry).options;
                return {any.name, any.help,
                        items_of(std::span(options).first(options.size() - common_step_options().size()))};
            }
        },
        declaration);
}

Entry entry_of(const Listing& listing, const Registry& registry) {
    return entry_of(registry.find(listing.scope(), listing.name), registry);
}

std::string markdown_table(const std::vector<Item>& items) {
    const auto cell = [](const std::string& text) {
        std::string escaped;
        for (const char byte : text) {
            escaped += byte == '|' ? "\\|" : std::string(1, byte);
        }
        return escaped;
    };
    std::string text = items.empty() ? "" : "\n| name | takes | meaning |\n| --- | --- | --- |\n";
    for (const Item& item : items) {
        text += fmt::format("| `{}` | {} | {} |\n", item.name, cell(item.takes), cell(item.help));
    }
    return text;
}

} // namespace

Catalogue::Catalogue(const Settings& settings)
    : registry_(std::make_shared<const Registry>(settings.plugin_folders, settings.plugins)) {}

bool Catalogue::has(std::string_view kind, std::string_view name) const {
    return registry_->has(kind, name);
}

std::string Catalogue::list() const {
    const Registry& registry = *registry_;
    std::string text;
    std::string kind;
    std::set<std::string> faults(registry.faults().begin(), registry.faults().end());
    for (const Listing& listing : registry.listings()) {
        text += listing.kind == kind ? "" : listing.kind + "s\n";
        kind = listing.kind;
        try {
            const std::string help = entry_of(listing, registry).help;
            text += fmt::format("  {:<19} {}\n", listing.name,
                                help.substr(0, std::min(help.find(". "), help.size() - 1) + 1));
        } catch (const InputError& error) {
            text += fmt::format("  {:<19} (can't be used: see below)\n", listing.name);
            faults.insert(error.what());
        }
    }
    for (const std::string& fault : faults) {
        text += "warning: " + fault + "\n";
    }
    return text.empty() ? "no plugins were found\n" : text;
}

std::string Catalogue::document(std::string_view name) const {
    const Registry& registry = *registry_;
    std::string text;
    std::vector<std::string> names;
    for (const Listing& listing : registry.listings()) {
        names.push_back(listing.name);
        if (listing.name != name) {
            continue;
        }
        Entry entry = entry_of(listing, registry);
        if (listing.scope() == "step" || listing.scope() == "reader") {
            for (const Option& option :
                 listing.scope() == "step" ? common_step_options() : source_options()) {
                entry.items.push_back(item_of(option));
            }
        }
        text +=
            fmt::format("{}{} {}\n  {}\n", text.empty() ? "" : "\n", listing.kind, entry.heading, entry.help);
        for (const Item& item : entry.items) {
            text += fmt::format("\n  {}: {}\n{}", item.name, item.takes,
                                item.help.empty() ? "" : "      " + item.help + "\n");
        }
    }
    if (text.empty()) {
        throw InputError(fmt::format("there is no plugin '{}'", name), suggest(name, names));
    }
    return text;
}

std::string Catalogue::reference_page() const {
    const Registry& registry = *registry_;
    std::string text = "# Plugin reference\n\n"
                       "Generated from the plugins' declarations by `./dev reference`. `credence plugins "
                       "NAME` prints one entry.\n"
                       "In a call, `x?` is optional, `x=` is given by name only and `x...` repeats.\n\n"
                       "## Options of every data file\n" +
                       markdown_table(items_of<Option>(source_options())) + "\n## Options of every step\n" +
                       markdown_table(items_of<Option>(common_step_options()));
    std::string kind;
    for (const Listing& listing : registry.listings()) {
        if (listing.kind != kind) {
            kind = listing.kind;
            text += fmt::format("\n## {}{}s\n", static_cast<char>(std::toupper(kind[0])), kind.substr(1));
        }
        const Entry entry = entry_of(listing, registry);
        text += fmt::format("\n### `{}`\n\n{}\n{}", entry.heading, entry.help, markdown_table(entry.items));
    }
    return text;
}

} // namespace credence
