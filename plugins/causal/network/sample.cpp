#include "network/sample.hpp"

#include "limits.hpp"

#include <fmt/core.h>

namespace credence::causal {
namespace {

class SampledTable final : public LabelledData {
public:
    explicit SampledTable(const Sample& sample) : network_(sample.network()) {
        rows_.codes.resize(network_.size());
        rows_.numbers.resize(network_.size());
        sample.each_block([](std::size_t /*lane*/, const DrawnRows& /*block*/) {},
                          [&](std::size_t /*lane*/, const DrawnRows& block) {
                              for (Node node = 0; node < network_.size(); ++node) {
                                  rows_.codes[node].insert(rows_.codes[node].end(), block.codes[node].begin(),
                                                           block.codes[node].end());
                                  rows_.numbers[node].insert(rows_.numbers[node].end(),
                                                             block.numbers[node].begin(),
                                                             block.numbers[node].end());
                              }
                          });
    }

    [[nodiscard]] Names names() const override { return network_.names(); }

    [[nodiscard]] Labels read(const std::string& name) override {
        const Node node = find(name);
        if (network_.continuous(node)) {
            throw InputError(
                fmt::format("'{}' is continuous in the sampled rows, and this step reads it as states", name),
                "if the step takes measurements, list it under `continuous`");
        }
        return {std::make_shared<const Levels>(Levels{name, network_.states(node)}),
                {rows_.codes[node].begin(), rows_.codes[node].end()}};
    }

    [[nodiscard]] std::optional<Numbers> numbers(const std::string& name) override {
        const Node node = find(name);
        return network_.continuous(node) ? std::optional(Numbers{rows_.numbers[node]}) : std::nullopt;
    }

private:
    [[nodiscard]] Node find(const std::string& name) const {
        if (const std::optional<Node> node = network_.find(name)) {
            return *node;
        }
        throw InputError(fmt::format("the sampled rows have no column '{}'", name),
                         suggest(name, network_.names()));
    }

    const Network& network_;
    DrawnRows rows_;
};

} // namespace

void Sample::each_block(const std::function<void(std::size_t, const DrawnRows&)>& take,
                        const std::function<void(std::size_t, const DrawnRows&)>& finish) const {
    // A block stays in the second cache.
    const std::size_t length = std::clamp<std::size_t>((std::size_t{1} << 16U) / network_.size(), 64, 2048);
    const Drawing drawing(network_);
    std::array<DrawnRows, lanes> blocks;
    for (std::size_t done = 0; done < rows_; done += lanes * length) {
        const std::size_t count = std::min(lanes, (rows_ - done + length - 1) / length);
        parallel_for(count, [&](std::size_t lane) {
            const std::size_t start = done + lane * length;
            drawing.draw(std::min(length, rows_ - start), Random(seed_, {}, start), blocks[lane]);
            take(lane, blocks[lane]);
        });
        for (std::size_t lane = 0; lane < count; ++lane) {
            finish(lane, blocks[lane]);
        }
    }
}

std::unique_ptr<LabelledData> Sample::labelled() const {
    if (rows_ * network_.size() > limit::sampled_cells) {
        throw InputError(fmt::format(
            "{} sampled rows of {} variables are more than the limit of {} cells for a later step", rows_,
            network_.size(), limit::sampled_cells));
    }
    return std::make_unique<SampledTable>(*this);
}

void Sample::exchange(State& state) {
    state(network_);
    state(rows_);
    state(seed_);
    state(findings);
}

} // namespace credence::causal
