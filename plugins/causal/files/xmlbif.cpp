// XMLBIF 0.3. In a table the child changes fastest, and then the last parent.

#include "files/scanner.hpp"
#include "files/xml.hpp"

#include <credence/sdk/figure.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace credence::causal {
namespace {

void add_text(pugi::xml_node parent, const char* tag, const std::string& text) {
    parent.append_child(tag).text().set(text.c_str());
}

/// XML has no way to hold most control characters, and its readers drop the blanks around a name.
void add_name(pugi::xml_node parent, const char* tag, const std::string& name) {
    const auto lost = [](unsigned char byte) { return byte < ' ' && byte != '\t' && byte != '\n'; };
    if (trimmed(name) != name || std::ranges::any_of(name, lost)) {
        throw InputError(
            fmt::format("xmlbif can't hold the name {}, which has a blank at one end or a control character",
                        json_text(name)),
            "use `format: bif`");
    }
    add_text(parent, tag, name);
}

} // namespace

WrittenNetwork read_xmlbif(const XmlFile& file) {
    if (std::string_view(file.root().attribute("VERSION").value()) == "0.2") {
        throw InputError(file.position(file.root()), "this is XMLBIF 0.2, and only 0.3 is read",
                         "its tables may be in another order: save it as 0.3 in the program that wrote it");
    }
    const pugi::xml_node network = file.only(file.root(), {"network"});
    WrittenNetwork written;
    for (const pugi::xml_node element : XmlFile::children(network, {"variable"})) {
        const std::string type =
            lower_case(element.attribute("TYPE").as_string(element.attribute("type").as_string("nature")));
        if (type == "decision" || type == "utility" || type == "continuous") {
            throw InputError(file.position(element), fmt::format("this is a {} variable", type),
                             "only discrete chance variables are read");
        }
        written.variables.push_back(
            {file.text(file.only(element, {"name"})), file.texts(element, {"outcome", "value"})});
    }
    for (const pugi::xml_node element : XmlFile::children(network, {"definition", "probability"})) {
        written.tables.push_back({file.text(file.only(element, {"for"})),
                                  file.texts(element, {"given"}),
                                  {file.numbers(file.only(element, {"table"}))}});
    }
    return written;
}

std::string xmlbif_text(const Network& network) {
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("BIF");
    root.append_attribute("VERSION") = "0.3";
    pugi::xml_node body = root.append_child("NETWORK");
    add_text(body, "NAME", "unknown");
    for (Node node = 0; node < network.size(); ++node) {
        pugi::xml_node variable = body.append_child("VARIABLE");
        variable.append_attribute("TYPE") = "nature";
        add_name(variable, "NAME", network.name(node));
        for (const std::string& state : network.states(node)) {
            add_name(variable, "OUTCOME", state);
        }
    }
    for (Node node = 0; node < network.size(); ++node) {
        pugi::xml_node definition = body.append_child("DEFINITION");
        add_text(definition, "FOR", network.name(node));
        for (const Node parent : network.parents(node)) {
            add_text(definition, "GIVEN", network.name(parent));
        }
        std::string rows;
        for (std::size_t row = 0; row < network.row_count(node); ++row) {
            rows += "\n        " + row_numbers(network, node, row, " ");
        }
        add_text(definition, "TABLE", rows + "\n      ");
    }
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

} // namespace credence::causal
