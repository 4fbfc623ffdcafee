#include "run.hpp"

#include "console.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>

namespace credence::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> received = 0;

/// A second signal ends the process at once.
void on_signal(int number) {
    received = number;
    interrupted = true;
    std::signal(number, SIG_DFL);
}

void end_at_once() {
    Console::note("interrupted within a step. The finished steps and the chains are stored");
    std::_Exit(signalled + received);
}

void catch_signals() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
    std::signal(SIGPIPE, SIG_IGN);
    // A write past the limit on a file's size then fails as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
}

} // namespace

std::filesystem::path default_folder(const std::filesystem::path& pipeline) {
    return (pipeline == "-" ? "pipeline" : pipeline.stem().string()) + ".out";
}

Pipeline read_pipeline(const RunArguments& arguments) {
    if (arguments.file != "-") {
        return Pipeline::from_file(arguments.file, arguments.settings);
    }
    // Past its limit a pipeline is refused, so an endless one need not be read to its end.
    constexpr std::size_t beyond_limit = (std::size_t{16} << 20U) + 1;
    std::string text;
    for (std::array<char, 4096> piece{};
         text.size() < beyond_limit && std::cin.read(piece.data(), piece.size()).gcount() > 0;) {
        text.append(piece.data(), std::cin.gcount());
    }
    return Pipeline::from_text(std::move(text), arguments.settings);
}

int run(const RunArguments& arguments) {
    const auto read = [&] { return read_pipeline(arguments); };
    const auto executor = join_cluster(arguments.settings, {arguments.threads, interrupted});
    if (executor && arguments.file == "-") {
        throw InputError("only one process of a launcher gets standard input", "save the pipeline as a file");
    }
    if (executor && !executor->leads()) {
        catch_signals();
        Pipeline::serve(read, {.executor = executor.get(), .interrupt = &interrupted});
        return success;
    }
    const Pipeline pipeline = read();
    Console console(arguments.quiet);
    RunSettings settings{.out = arguments.out.empty() ? default_folder(arguments.file)
                                                      : std::filesystem::path(arguments.out),
                         .threads = arguments.threads,
                         .fresh = arguments.fresh,
                         .executor = executor.get(),
                         .interrupt = &interrupted,
                         .on_step = [&](const StepReport& step) { console.step(step); },
                         .on_stuck = end_at_once};
    if (console.shows_progress()) {
        settings.on_progress = [&](const std::string& id, double fraction) {
            console.progress(id, fraction);
        };
    }
    catch_signals();
    if (!pipeline.title().empty()) {
        console.say(pipeline.title() + '\n');
    }
    const RunReport report = pipeline.run(settings);
    console.runs(report.runs, arguments.settings.seed.has_value());
    for (const std::string& note : report.notes) {
        Console::note(note);
    }
    console.say("Results are in " + report.results_file.string());
    if (!report.complete()) {
        return interrupted ? signalled + received : step_failed;
    }
    const bool any_warning =
        std::any_of(report.steps.begin(), report.steps.end(),
                    [](const StepReport& step) { return !step.results.warnings.empty(); });
    return arguments.strict && any_warning ? warned : success;
}

} // namespace credence::cli
