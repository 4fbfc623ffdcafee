#include "host/store/draws_file.hpp"

#include "base/limits.hpp"
#include "base/values/files.hpp"
#include "base/values/watch.hpp"

#include <credence/pipeline.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>

namespace credence {
namespace {

static_assert(std::endian::native == std::endian::little && std::numeric_limits<double>::is_iec559);

/// Draws in which nothing is repeated have format 1, which earlier releases read too.
constexpr std::size_t draws_format = 2;
constexpr const char* header_name = "draws.json";
constexpr std::array role_names{"parameter", "kept", "statistic"};
constexpr std::array kind_names{"chains", "independent", "resampled", "approximate"};

std::string header_text(const DrawsLayout& layout) {
    auto quantities = nlohmann::json::array();
    for (const Quantity& quantity : layout.quantities) {
        auto axes = nlohmann::json::array();
        for (const Axis& axis : quantity.shape.axes) {
            axes.push_back({{"size", axis.size}});
            if (axis.levels) {
                axes.back().update({{"column", axis.levels->column}, {"labels", axis.levels->labels}});
            }
        }
        quantities.push_back({{"name", quantity.name},
                              {"role", role_names.at(static_cast<std::size_t>(quantity.role))},
                              {"axes", axes}});
        if (const auto repeat = layout.repeats.find(quantities.size() - 1); repeat != layout.repeats.end()) {
            quantities.back()["repeats"] = {{"first", repeat->second.first}, {"step", repeat->second.step}};
        }
    }
    nlohmann::json header{{"format", layout.repeats.empty() ? 1 : draws_format},
                          {"chains", layout.chains},
                          {"length", layout.length},
                          {"block", layout.block},
                          {"quantities", quantities}};
    if (layout.kind) {
        header["kind"] = kind_names.at(static_cast<std::size_t>(*layout.kind));
    }
    return header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

void require_sound(bool holds) {
    if (!holds) {
        throw std::out_of_range("the header of the draws is damaged");
    }
}

std::size_t count_in(const nlohmann::json& map, const char* key) {
    require_sound(map.at(key).is_number_unsigned());
    return map.at(key);
}

Quantity quantity_of(const nlohmann::json& entry, std::size_t first_column) {
    const auto role = std::find(role_names.begin(), role_names.end(), entry.at("role").get<std::string>());
    require_sound(role != role_names.end());
    Quantity quantity{
        entry.at("name"), {}, static_cast<Quantity::Role>(role - role_names.begin()), first_column};
    std::size_t room = limit::elements;
    for (const auto& axis : entry.at("axes")) {
        Axis& added = quantity.shape.axes.emplace_back(Axis{count_in(axis, "size")});
        require_sound(added.size <= room);
        room /= std::max<std::size_t>(added.size, 1);
        if (axis.contains("labels")) {
            added.levels = std::make_shared<const Levels>(Levels{axis.at("column"), axis.at("labels")});
            require_sound(added.levels->labels.size() == added.size);
        }
    }
    return quantity;
}

/// Throws std::out_of_range, or an exception of the JSON library, if it is damaged.
DrawsLayout read_header(const DrawsFolder& whereabouts) {
    const std::filesystem::path& folder = *whereabouts;
    const auto header = nlohmann::json::parse(read_text(folder / header_name, limit::data_file_bytes));
    if (count_in(header, "format") == 0 || count_in(header, "format") > draws_format) {
        throw InputError(
            fmt::format("the draws in '{}' have format {}, and this Credence reads formats up to {}",
                        folder.string(), count_in(header, "format"), draws_format));
    }
    DrawsLayout layout{
        whereabouts, {}, count_in(header, "chains"), count_in(header, "length"), count_in(header, "block")};
    for (const auto& entry : header.at("quantities")) {
        const Quantity& added = layout.quantities.emplace_back(quantity_of(entry, layout.columns()));
        if (entry.contains("repeats")) {
            const Repeat repeat{count_in(entry["repeats"], "first"), count_in(entry["repeats"], "step")};
            require_sound(repeat.step > 0 && repeat.first < added.first_column &&
                          added.shape.size() - 1 <= (added.first_column - 1 - repeat.first) / repeat.step);
            layout.repeats[layout.quantities.size() - 1] = repeat;
        }
        require_sound(layout.repeats.empty() || layout.columns() <= limit::elements);
    }
    if (header.contains("kind")) {
        const auto kind = std::find(kind_names.begin(), kind_names.end(), header["kind"].get<std::string>());
        require_sound(kind != kind_names.end());
        layout.kind = static_cast<Draws::Kind>(kind - kind_names.begin());
    }
    require_sound(layout.chains > 0 && layout.block > 0 &&
                  layout.length < SIZE_MAX / sizeof(double) / std::max<std::size_t>(layout.columns(), 1));
    return layout;
}

class StoredDraws : public Draws {
public:
    StoredDraws(DrawsLayout layout, std::vector<std::size_t> stored)
        : layout_(std::move(layout)), stored_(std::move(stored)), places_(layout_.places()),
          stored_columns_(layout_.stored_columns()) {}
    explicit StoredDraws(const DrawsLayout& layout)
        : StoredDraws(layout, std::vector(layout.chains, layout.length)) {}

    [[nodiscard]] const DrawsFolder& folder() const { return layout_.folder; }

    [[nodiscard]] std::span<const Quantity> quantities() const override { return layout_.quantities; }
    [[nodiscard]] std::size_t chains() const override { return layout_.chains; }
    [[nodiscard]] std::size_t length() const override { return layout_.length; }
    [[nodiscard]] Kind kind() const override { return layout_.kind.value_or(Draws::kind()); }

    void read(std::size_t chain, const Block& wanted, std::span<double> out) const override {
        const std::size_t end = wanted.first_draw + wanted.draw_count;
        if (chain >= chains() || end > length() || wanted.first_column + wanted.column_count > columns() ||
            out.size() < wanted.draw_count * wanted.column_count) {
            throw std::out_of_range("the block lies outside the draws");
        }
        std::ifstream file(layout_.file(chain), std::ios::binary);
        std::vector<double> stored;
        for (std::size_t draw = wanted.first_draw, count = 0; draw < end; draw += count) {
            Watch::look();
            const std::size_t start = draw - draw % layout_.block;
            const std::size_t height = std::min(layout_.block, stored_[chain] - start);
            count = std::min(end, start + height) - draw;
            for (std::size_t column = 0, last = 0; column < wanted.column_count; column = last + 1) {
                const auto place = [&](std::size_t own) {
                    return places_.empty() ? wanted.first_column + own : places_[wanted.first_column + own];
                };
                // One read serves for columns that lie close together.
                constexpr std::size_t widest_gap = 8;
                for (last = column;
                     last + 1 < wanted.column_count && place(last + 1) - place(last) <= widest_gap;) {
                    ++last;
                }
                stored.resize(height * (place(last) + 1 - place(column)));
                file.seekg(static_cast<std::streamoff>((start * stored_columns_ + place(column) * height) *
                                                       sizeof(double)));
                if (!file.read(reinterpret_cast<char*>(stored.data()),
                               static_cast<std::streamsize>(stored.size() * sizeof(double)))) {
                    throw std::runtime_error(fmt::format("can't read '{}'", layout_.file(chain).string()));
                }
                for (std::size_t own = column; own <= last; ++own) {
                    std::copy_n(&stored[(place(own) - place(column)) * height + draw - start], count,
                                &out[own * wanted.draw_count + draw - wanted.first_draw]);
                }
            }
        }
    }

private:
    DrawsLayout layout_;
    std::vector<std::size_t> stored_;
    std::vector<std::size_t> places_;
    std::size_t stored_columns_;
};

class FileWriter : public DrawsWriter {
public:
    explicit FileWriter(DrawsLayout layout) : layout_(std::move(layout)) {
        for (std::size_t chain = 0; chain < layout_.chains; ++chain) {
            chains_.push_back(layout_.chain_file(chain));
        }
    }

    void append(std::size_t chain, std::span<const double> row) override { chains_.at(chain).append(row); }

    std::shared_ptr<const Draws> finish() override {
        layout_.length = chains_.at(0).length();
        for (ChainFile& chain : chains_) {
            if (chain.length() != layout_.length) {
                throw std::logic_error("the chains differ in length");
            }
            chain.flush();
        }
        return finish_draws(layout_);
    }

private:
    DrawsLayout layout_;
    std::vector<ChainFile> chains_;
};

} // namespace

DrawsLayout DrawsLayout::of(DrawsFolder folder, std::vector<Quantity> quantities, std::size_t chains,
                            std::optional<Draws::Kind> kind, const Model* model) {
    DrawsLayout layout{
        .folder = std::move(folder), .quantities = std::move(quantities), .chains = chains, .kind = kind};
    if (model != nullptr) {
        layout.repeats = repeats_among(layout.quantities, *model);
    }
    // A block stays in the cache while it fills, unless that would leave too few draws to a read.
    constexpr std::size_t block_numbers = 1U << 14U;
    layout.block =
        std::clamp<std::size_t>(block_numbers / std::max<std::size_t>(layout.stored_columns(), 1), 16, 1024);
    return layout;
}

std::size_t DrawsLayout::columns() const {
    return quantities.empty() ? 0 : quantities.back().first_column + quantities.back().shape.size();
}

std::vector<std::size_t> DrawsLayout::places() const {
    std::vector<std::size_t> all;
    for (std::size_t place = 0, next = 0; !repeats.empty() && place < quantities.size(); ++place) {
        const auto repeat = repeats.find(place);
        for (std::size_t element = 0, size = quantities[place].shape.size(); element < size; ++element) {
            const std::size_t own =
                repeat != repeats.end() ? all[repeat->second.first + element * repeat->second.step] : next++;
            all.push_back(own);
        }
    }
    return all;
}

std::size_t DrawsLayout::stored_columns() const {
    std::size_t count = columns();
    for (const auto& repeat : repeats) {
        count -= quantities[repeat.first].shape.size();
    }
    return count;
}

std::filesystem::path DrawsLayout::file(std::size_t chain) const {
    return *folder / fmt::format("chain-{}.bin", chain + 1);
}

std::shared_ptr<const Draws> first_draws(DrawsLayout layout, std::vector<std::size_t> stored) {
    return std::make_shared<StoredDraws>(std::move(layout), std::move(stored));
}

std::shared_ptr<const Draws> finish_draws(const DrawsLayout& layout) {
    write_text(*layout.folder / header_name, header_text(layout));
    return std::make_shared<StoredDraws>(layout);
}

void annotate_draws(const DrawsFolder& folder, bool prior, std::size_t max_depth) {
    if (!prior && max_depth == 0) {
        return;
    }
    auto header = nlohmann::json::parse(read_text(*folder / header_name, limit::data_file_bytes));
    header["prior"] = prior;
    header["max_depth"] = max_depth;
    write_text(*folder / header_name, header.dump() + '\n');
}

std::unique_ptr<DrawsWriter> make_draws_writer(DrawsLayout layout) {
    return std::make_unique<FileWriter>(std::move(layout));
}

bool is_stored_in(const Product& product, const DrawsFolder& folder) {
    const auto* draws = dynamic_cast<const StoredDraws*>(&product);
    return draws != nullptr && draws->folder() == folder;
}

std::shared_ptr<const Draws> open_draws(const std::filesystem::path& step_folder) {
    return open_moving_draws(std::make_shared<const std::filesystem::path>(absolute(step_folder)));
}

std::shared_ptr<const Draws> open_moving_draws(const DrawsFolder& folder) {
    const auto damaged = [](const std::filesystem::path& file) {
        return InputError(fmt::format("'{}' is damaged", file.string()), "run the pipeline again");
    };
    try {
        const DrawsLayout layout = read_header(folder);
        for (std::size_t chain = 0; chain < layout.chains; ++chain) {
            std::error_code failure;
            if (file_size(layout.file(chain), failure) !=
                layout.length * layout.stored_columns() * sizeof(double)) {
                throw damaged(layout.file(chain));
            }
        }
        return std::make_shared<StoredDraws>(layout);
    } catch (const nlohmann::json::exception&) {
        throw damaged(*folder / header_name);
    } catch (const std::out_of_range&) {
        throw damaged(*folder / header_name);
    }
}

} // namespace credence
