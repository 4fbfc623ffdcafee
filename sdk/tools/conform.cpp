// credence-conform: the conformance kit as a command, so that a plugin's test is only data.

#include <credence/conformance/declarations.hpp>
#include <credence/conformance/family.hpp>
#include <credence/conformance/kernel.hpp>
#include <credence/conformance/sampler.hpp>
#include <credence/conformance/solver.hpp>

#include <iostream>

int main(int count, char** arguments) try {
    using namespace credence::conformance;
    const std::string_view kind = count == 4 ? arguments[2] : "";
    if (kind != "distribution" && kind != "kernel" && kind != "sampler" && kind != "solver") {
        std::cerr << "usage: credence-conform LIBRARY distribution CALL\n"
                     "       credence-conform LIBRARY kernel CALL\n"
                     "       credence-conform LIBRARY sampler NAME\n"
                     "       credence-conform LIBRARY solver NAME\n";
        return 2;
    }
    const auto library = std::filesystem::absolute(arguments[1]);
    const auto findings = kind == "solver" ? check_solver(load_solver(library, arguments[3]))
                          : kind == "sampler"
                              ? check_sampler(load_sampler(library, arguments[3]))
                              : (kind == "kernel" ? check_kernel : check_family)(
                                    {arguments[3]}, {.plugin_folders = {library.parent_path()}});
    for (const std::string& finding : findings) {
        std::cout << finding << '\n';
    }
    std::cout << arguments[3] << (findings.empty() ? " conforms\n" : " does not conform\n");
    return findings.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
