#include "model/evaluate/summand.hpp"

#include <credence/step.hpp>

#include <algorithm>

namespace credence {
namespace {

class WholeSummand final : public Summand {
public:
    WholeSummand(const Factor& factor, const Distribution* distribution, const Program& program)
        : distribution_(distribution), shortcut_(factor.shortcut.get()),
          operands_(program.operands(factor.operands)), rows_{factor.rows,
                                                              factor.value ? program.operand(*factor.value)
                                                                           : Operand{},
                                                              operands_, factor.weights} {}

    double log_density(bool with_gradient, Scratch& scratch) override {
        if (shortcut_ != nullptr) {
            return shortcut_->log_likelihood(operands_, with_gradient, scratch);
        }
        if (distribution_ != nullptr) {
            rows_.with_gradient = with_gradient;
            return distribution_->log_density(rows_, scratch);
        }
        const Operand& terms = operands_[0];
        double sum = 0;
        for (std::size_t row = 0; row < rows_.count; ++row) {
            sum += rows_.weight(row) * terms.values[row];
            terms.add_gradient(row, with_gradient ? rows_.weight(row) : 0);
        }
        return sum;
    }

private:
    const Distribution* distribution_;
    const Shortcut* shortcut_;
    std::vector<Operand> operands_;
    Rows rows_;
};

/// Blocks that one thread takes in turn. They share their buffers, which thus stay in the cache.
class Share {
public:
    /// Gradients of the common nodes go to `common`'s, or with `apart` to buffers of this share.
    Share(const Graph& graph, const Factor& factor, std::span<const Factor> blocks,
          const Distribution* distribution, std::vector<Operand> common, bool apart)
        : common_(std::move(common)), apart_(apart ? common_.size() : 0) {
        Program::Surroundings surroundings;
        for (std::size_t index = 0; index < common_.size(); ++index) {
            Operand operand = common_[index];
            if (apart) {
                // A cache line on each side keeps other threads' numbers away.
                constexpr std::size_t margin = 8;
                memory_.emplace_back(operand.gradient.size() + 2 * margin);
                operand.gradient = apart_[index] =
                    std::span(memory_.back()).subspan(margin, operand.gradient.size());
            }
            surroundings.given.emplace(factor.operands[index], operand);
        }
        for (const Factor& block : blocks) {
            const Program& program = programs_.emplace_back(graph, roots_of(block), surroundings);
            summands_.emplace_back(block, distribution, program);
        }
    }

    void evaluate(bool with_gradient) {
        for (const std::span<double> gradient : apart_) {
            std::fill(gradient.begin(), gradient.end(), 0);
        }
        const auto no_parameters = [](const Program::Instruction& /*step*/) {};
        total_ = 0;
        for (std::size_t block = 0; block < programs_.size() && total_ > -infinity; ++block) {
            Program& program = programs_[block];
            program.forward(scratch_, no_parameters);
            if (with_gradient) {
                program.clear_gradients();
            }
            total_ += summands_[block].log_density(with_gradient, scratch_);
            if (with_gradient && std::isfinite(total_)) {
                program.reverse(scratch_, no_parameters);
            }
        }
    }

    /// Gives the log density, and adds the gradients that were kept apart to the common ones.
    [[nodiscard]] double hand_in(bool with_gradient) const {
        for (std::size_t index = 0; with_gradient && index < apart_.size(); ++index) {
            const std::span<double> sum = common_[index].gradient;
            std::transform(sum.begin(), sum.end(), apart_[index].begin(), sum.begin(), std::plus());
        }
        return total_;
    }

private:
    std::vector<Operand> common_;
    std::vector<std::span<double>> apart_;
    std::vector<std::vector<double>> memory_;
    std::deque<Program> programs_;
    std::deque<WholeSummand> summands_;
    Scratch scratch_;
    double total_ = 0;
};

/// The shares follow from the model alone and are summed in order, so threads change no digit.
class SplitSummand final : public Summand {
public:
    SplitSummand(const Graph& graph, const Factor& factor, const Distribution* distribution,
                 const Program& program) {
        const std::vector<Operand> common = program.operands(factor.operands);
        const std::size_t blocks = factor.blocks.size();
        const std::size_t count = share_count(factor, common);
        for (std::size_t share = 0; share < count; ++share) {
            const std::size_t first = share * blocks / count;
            shares_.emplace_back(
                graph, factor, std::span(factor.blocks).subspan(first, (share + 1) * blocks / count - first),
                distribution, common, share > 0);
        }
    }

    double log_density(bool with_gradient, Scratch& /*scratch*/) override {
        const auto evaluate = [this, with_gradient](std::size_t share) {
            shares_[share].evaluate(with_gradient);
        };
        shares_.size() == 1 ? evaluate(0) : parallel_for(shares_.size(), evaluate);
        double total = 0;
        for (const Share& share : shares_) {
            total += share.hand_in(with_gradient);
        }
        return total;
    }

private:
    /// A share must outweigh the start of a task, and the clearing and adding of its own gradients.
    /// A power of two divides evenly among the usual numbers of threads.
    static std::size_t share_count(const Factor& factor, Operands common) {
        constexpr std::size_t least_blocks = 4;
        constexpr std::size_t most = 64;
        std::size_t common_size = 1;
        for (const Operand& operand : common) {
            common_size += operand.gradient.size();
        }
        return std::bit_floor(std::clamp<std::size_t>(
            std::min(factor.blocks.size() / least_blocks, factor.rows / (2 * common_size)), 1, most));
    }

    std::deque<Share> shares_;
};

} // namespace

std::vector<NodeId> roots_of(const Factor& factor) {
    std::vector<NodeId> roots = factor.operands;
    if (factor.value) {
        roots.push_back(*factor.value);
    }
    return roots;
}

std::unique_ptr<Summand> make_summand(const Graph& graph, const Factor& factor,
                                      const Distribution* distribution, const Program& program) {
    if (factor.blocks.empty()) {
        return std::make_unique<WholeSummand>(factor, distribution, program);
    }
    return std::make_unique<SplitSummand>(graph, factor, distribution, program);
}

} // namespace credence
