// What is read must also come back unchanged from the file that we write of it.

#include "files/dot.hpp"
#include "files/written_network.hpp"
#include "targets.hpp"

#include <utility>

namespace credence::fuzz {
namespace {

template <class Rewrite> void round_trip(std::string_view input, Rewrite rewrite) {
    const std::string written = rewrite(input);
    std::string again;
    try {
        again = rewrite(written);
    } catch (const InputError& error) {
        throw std::logic_error("our own file is refused: " + error.report());
    }
    require(again == written, "a round trip changes nothing");
}

} // namespace

void network(const std::string& format, std::string_view input) {
    using namespace causal;
    // What we only read is written as XMLBIF.
    auto read = format == "bif"   ? read_bif
                : format == "net" ? read_net
                : format == "uai" ? read_uai
                                  : read_xml;
    const auto write = format == "bif" ? bif_text : format == "net" ? net_text : xmlbif_text;
    // The step refuses a zero byte before it picks a reader.
    round_trip(input.substr(0, input.find('\0')), [&](std::string_view text) {
        std::vector<std::string> warnings;
        return write(std::exchange(read, read == read_uai ? read_xml : read)(
                         std::make_shared<const Source>(Source{"input", std::string(text)}))
                         .assemble(warnings));
    });
}

void graph(std::string_view input) {
    round_trip(input, [](std::string_view text) {
        causal::DagBuilder builder;
        causal::read_dot(as_file(text), builder);
        return causal::dot_text(std::move(builder).build());
    });
}

} // namespace credence::fuzz
