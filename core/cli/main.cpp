#include "clean.hpp"
#include "new_plugin.hpp"
#include "run.hpp"
#include "tables.hpp"

#include <credence/catalogue.hpp>

#include <CLI/CLI.hpp>

#include <iostream>
#include <malloc.h>
#include <sstream>

namespace credence::cli {
namespace {

const CLI::Validator digits_only(
    [](const std::string& text) {
        return !text.empty() && text.size() < 20 &&
                       text.find_first_not_of("0123456789") == std::string::npos &&
                       (text[0] != '0' || text == "0")
                   ? ""
                   : "must be a whole number, 0 or more";
    },
    "");

/// For a command whose product is what it prints.
void deliver(const std::string& text) {
    if (!(std::cout << text << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "can't write the output");
    }
}

int dispatch(int count, char** words) {
    CLI::App app("Bayesian inference from YAML pipelines", "credence");
    app.set_version_flag("--version", "credence " CREDENCE_VERSION);
    app.require_subcommand(0, 1);

    RunArguments arguments;
    Settings& settings = arguments.settings;
    CLI::App* run_command = app.add_subcommand("run", "Run a pipeline");
    CLI::App* check = app.add_subcommand("check", "Validate a pipeline, and print its shapes and calls");
    CLI::App* plugins = app.add_subcommand("plugins", "List the plugins, or document one");
    CLI::App* schema = app.add_subcommand("schema", "Print the JSON Schema of a pipeline, for editors");
    for (CLI::App* command : {run_command, check}) {
        command->add_option("FILE", arguments.file, "The pipeline, or - for standard input")->required();
        command->add_option("--set", settings.overrides, "Change a value, as in steps.ID.draws=4000")
            ->type_name("PATH=VALUE")
            ->allow_extra_args(false);
    }
    std::vector<std::string> folders;
    for (CLI::App* command : {run_command, check, plugins, schema}) {
        command->add_option("--plugins", folders, "Also load plugins from this folder")
            ->type_name("DIR")
            ->allow_extra_args(false);
    }
    std::uint64_t seed = 0;
    run_command->add_option("--out", arguments.out, "The run folder (default: the file's stem and .out)")
        ->type_name("DIR");
    const CLI::Option* seed_option =
        run_command->add_option("--seed", seed, "Override the pipeline's seed")->check(digits_only);
    run_command
        ->add_option("--threads", arguments.threads, "At most this many threads (default: one per core)")
        ->check(digits_only);
    run_command->add_flag("--fresh", arguments.fresh, "Run every step anew, whatever the folder holds");
    run_command->add_flag("--strict", arguments.strict, "Exit with 3 if there are warnings");
    run_command->add_flag("--quiet", arguments.quiet, "Print only warnings, notes and errors");
    CLI::App* cleaning =
        app.add_subcommand("clean", "Remove the stored work of earlier runs from a run folder");
    cleaning->add_option("DIR,--out", arguments.out, "The run folder, or a pipeline for its default one")
        ->type_name("DIR")
        ->required();
    std::string name;
    plugins->add_option("NAME", name, "The plugin to document");
    const CLI::Option* markdown =
        plugins->add_flag("--markdown")->description("Document all of them, as a Markdown page");
    std::string kind;
    CLI::App* starter = app.add_subcommand("new-plugin", "Write a working plugin to start from");
    starter
        ->add_option(
            "KIND", kind,
            "family, likelihood, prior, function, kernel, sampler, solver, transform, diagnostic or step")
        ->required();
    starter->add_option("NAME", name, "Of the plugin, and of its new folder")->required();

    try {
        app.parse(count, words);
    } catch (const CLI::ParseError& error) {
        std::ostringstream help;
        const bool asked_for = app.exit(error, help) == 0;
        deliver(help.str());
        return asked_for ? success : bad_input;
    }
    settings.plugin_folders.assign(folders.begin(), folders.end());
    settings.seed = seed_option->count() > 0 ? std::optional(seed) : std::nullopt;
    settings.threads = arguments.threads;
    if (*run_command) {
        return run(arguments);
    }
    if (*check) {
        deliver(printable(read_pipeline(arguments).describe()));
    } else if (*cleaning) {
        std::cout << printable(clean_folder(arguments.out));
    } else if (*starter) {
        std::cout << new_plugin(kind, name);
    } else if (*plugins || *schema) {
        const Catalogue catalogue(settings);
        deliver(*schema                 ? catalogue.schema()
                : markdown->count() > 0 ? catalogue.reference_page()
                : name.empty()          ? catalogue.list()
                                        : catalogue.document(name));
    } else {
        std::cerr << app.help();
        return bad_input;
    }
    return success;
}

} // namespace
} // namespace credence::cli

int main(int count, char** words) {
    using namespace credence::cli;
    // The allocator would reach these limits by itself, after giving back memory that it must then clear
    // again.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    try {
        return dispatch(count, words);
    } catch (const credence::InputError& error) {
        std::cerr << printable(error.report()) << '\n';
        return bad_input;
    } catch (const std::bad_alloc&) {
        std::cerr << "error: out of memory\n";
    } catch (const std::exception& error) {
        std::cerr << "error: " << printable(error.what()) << '\n';
    }
    return step_failed;
}
