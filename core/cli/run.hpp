#pragma once

#include <credence/pipeline.hpp>

namespace credence::cli {

enum ExitCode { success = 0, step_failed = 1, bad_input = 2, warned = 3, signalled = 128 };

struct RunArguments {
    std::string file;
    std::string out;
    std::size_t threads = 0;
    bool fresh = false;
    bool strict = false;
    bool quiet = false;
    Settings settings;
};

/// From a file, or from standard input if that is `-`. Throws InputError.
Pipeline read_pipeline(const RunArguments& arguments);
/// The pipeline's stem and .out, in the working directory.
std::filesystem::path default_folder(const std::filesystem::path& pipeline);

/// `credence run`. Gives the exit code, or throws InputError.
int run(const RunArguments& arguments);

} // namespace credence::cli
