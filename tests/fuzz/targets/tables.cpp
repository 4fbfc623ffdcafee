#include "base/registry/registry.hpp"
#include "targets.hpp"

#include <zip.h>

namespace credence::fuzz {

namespace {

void read_table(const std::string& reader, const std::filesystem::path& file, std::string_view input) {
    const auto& declaration = std::get<ReaderDeclaration>(registry()->find("reader", reader));
    // An input of odd length is read with options.
    const Config given =
        input.size() % 2 == 0
            ? Config()
            : Config::of_entries({{Config::of_text("date_format"), Config::of_text("DD/MM/YYYY")},
                                  {Config::of_text("missing_values"), Config::of_text("-999")}});
    const DataSet data = declaration.make(Options(declaration.options, given, reader))->read(file);
    for (const Variable& variable : data.variables) {
        const std::size_t size = variable.shape.size();
        require(variable.fault || variable.numbers.size() == size || variable.labels.size() == size,
                "a variable has its values");
        require(variable.fault || ((variable.numbers.empty() || variable.numbers.size() == size) &&
                                   (variable.labels.empty() || variable.labels.size() == size)),
                "numbers and labels fit the shape");
    }
}

} // namespace

void table(const std::string& reader, std::string_view input) {
    read_table(reader, as_file(input), input);
}

void workbook(std::string_view input) {
    const std::filesystem::path file = as_file("", ".xlsx");
    zip_t* archive = zip_open(file.c_str(), ZIP_TRUNCATE, nullptr);
    for (std::string_view rest = input; rest.starts_with('@');) {
        const std::string_view part = rest.substr(0, rest.find("\n@"));
        const std::string name(part.substr(1, part.find('\n') - 1));
        const std::string_view text = part.substr(1 + name.size());
        zip_source_t* source = zip_source_buffer(archive, text.data(), text.size(), 0);
        if (const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_OVERWRITE);
            index >= 0) {
            zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
        } else {
            zip_source_free(source);
        }
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    }
    if (zip_close(archive) != 0) {
        zip_discard(archive);
    }
    read_table("workbook", file, input);
}

void statistics_file(std::string_view input) {
    constexpr std::array extensions{".sav", ".dta", ".xpt", ".sas7bdat"};
    if (!input.empty()) {
        read_table("statistics_file",
                   as_file(input.substr(1), extensions.at(static_cast<unsigned char>(input[0]) % 4)), input);
    }
}

void stan_csv(std::string_view input) {
    read_through("stan_csv", as_file(input));
}

void read_through(const std::string& reader, const std::filesystem::path& path) {
    const auto opened = std::get<DrawsReaderDeclaration>(registry()->find("draws reader", reader)).make(path);
    const DrawsFile& file = *opened;
    for (const Quantity& quantity : file.quantities) {
        for (const Axis& axis : quantity.shape.axes) {
            require(!axis.levels || axis.levels->labels.size() == axis.size, "each element has a label");
        }
    }
    for (std::size_t chain = 0; chain < file.chains; ++chain) {
        std::size_t numbers = 0;
        file.read(chain, [&](std::span<const double> row) { numbers += row.size(); });
        require(numbers > 0 && numbers == file.length * file.width(), "a chain gives all its draws");
    }
}

} // namespace credence::fuzz
