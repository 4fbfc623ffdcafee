#include "model/derive/row_evaluator.hpp"
#include "model/rewrite/affine_form.hpp"

#include <credence/abilities.hpp>
#include <credence/prior.hpp>
#include <credence/response_parts.hpp>

#include <set>

namespace credence {

namespace {

/// The number of the unknown that stands for the predictor.
constexpr std::size_t predictor_number = SIZE_MAX;

/// Whether a node is affine in those of its inputs that are noisy.
bool is_affine_in(const Node& node, const std::set<NodeId>& noisy) {
    const auto count =
        std::ranges::count_if(node.inputs, [&](NodeId input) { return noisy.contains(input); });
    switch (node.operation) {
    case Operation::negate:
    case Operation::add:
    case Operation::subtract:
    case Operation::gather:
    case Operation::collect:
        return true;
    case Operation::multiply:
    case Operation::product:
        return count == 1;
    case Operation::divide:
        return !noisy.contains(node.inputs[1]);
    default:
        return std::ranges::all_of(indices(node.inputs.size()), [&](std::size_t input) {
            return !noisy.contains(node.inputs[input]) ||
                   node.function->dependence(input) == Function::Dependence::linear;
        });
    }
}

/// A response's operands, cut at the last node that is affine in all the noise.
struct Cut {
    NodeId predictor = 0;
    /// The operands, as functions of an unknown in its place.
    std::vector<NodeId> operands{};
    bool is_operand = false;
    /// Whether each row reads one element of the predictor.
    bool by_row = true;
};

/// Builds what follows the predictor anew, and notes which of its elements each element reads.
void finish(Cut& cut, Graph& graph, std::span<const NodeId> order, std::size_t rows) {
    struct Follower {
        NodeId node;
        Indices origins;
    };
    const std::size_t size = graph[cut.predictor].size;
    std::map<NodeId, Follower> followers{
        {cut.predictor, {graph.parameter(predictor_number, size), all_indices(size)}}};
    const auto follow = [&](std::vector<NodeId>& inputs, std::size_t count) {
        Indices origins;
        for (NodeId& input : inputs) {
            if (const auto found = followers.find(input); found != followers.end()) {
                const Indices& own = found->second.origins;
                const Indices spread = own.size() == 1 ? Indices(count, own[0]) : own;
                cut.by_row = cut.by_row && (origins.empty() || origins == spread);
                origins = spread;
                input = found->second.node;
            }
        }
        return origins;
    };
    for (const NodeId id : order) {
        const Node& node = graph[id];
        std::vector<NodeId> inputs = node.inputs;
        if (const Indices origins = follow(inputs, node.elementwise ? node.size : 1); !origins.empty()) {
            const bool gathers = node.operation == Operation::gather;
            cut.by_row = cut.by_row && (gathers || node.elementwise);
            followers[id] = {graph.repeat(id, inputs), gathers            ? items_at(origins, node.indices)
                                                       : node.elementwise ? origins
                                                                          : Indices(node.size)};
        }
    }
    cut.is_operand = cut.operands == std::vector{cut.predictor};
    const bool has_rows = follow(cut.operands, rows).size() == rows;
    cut.by_row = cut.by_row && has_rows;
}

std::optional<Cut> find_cut(const RowPlan& plan, Graph& graph, const std::vector<NodeId>& roots,
                            std::size_t rows) {
    const std::vector<NodeId> order = plan.needed_by(graph, roots);
    std::set<NodeId> noisy;
    std::set<NodeId> affine;
    std::set<NodeId> last;
    const auto is_affine = [&](NodeId id) { return affine.contains(id); };
    for (const NodeId id : order) {
        const Drawn* drawn = plan.drawn_at(graph[id]);
        std::vector<NodeId> inputs;
        std::ranges::copy_if(plan.inputs_of(graph[id]), std::back_inserter(inputs),
                             [&](NodeId input) { return noisy.contains(input); });
        if (inputs.empty() && (drawn == nullptr || !drawn->noise)) {
            continue;
        }
        if (std::ranges::all_of(inputs, is_affine) &&
            (drawn != nullptr
                 ? drawn->noise && drawn->known.empty() && is_normal(*drawn->equation.call.given.distribution)
                 : is_affine_in(graph[id], noisy))) {
            affine.insert(id);
        } else if (drawn != nullptr) {
            return std::nullopt;
        } else {
            std::ranges::copy_if(inputs, std::inserter(last, last.end()), is_affine);
        }
        noisy.insert(id);
    }
    std::ranges::copy_if(roots, std::inserter(last, last.end()), is_affine);
    // Where several are read, they may all follow from one.
    while (last.size() > 1 && plan.drawn_at(graph[*last.rbegin()]) == nullptr) {
        const NodeId latest = last.extract(*last.rbegin()).value();
        std::ranges::copy_if(graph[latest].inputs, std::inserter(last, last.end()), is_affine);
    }
    if (last.size() != 1) {
        return std::nullopt;
    }
    Cut cut{*last.begin(), roots};
    finish(cut, graph, order, rows);
    return cut;
}

/// A row's mean depends only on its own groups' effects, so all groups may take the same standard variates.
/// The predictor at each unit vector of those then gives its sd.
class OnePredictor final : public NormalNoise {
public:
    OnePredictor(const RowPlan& plan, std::unique_ptr<Graph> graph, Cut cut)
        : supplier_(plan), graph_(std::move(graph)), cut_(std::move(cut)),
          before_(*graph_, {&cut_.predictor, 1}, supplier_.inputs(), false),
          after_(*graph_, cut_.operands, supplier_.inputs(), false),
          operands_(after_.operands(cut_.operands)) {
        for (const NodeId id : plan.needed_by(*graph_, {cut_.predictor})) {
            if (const Drawn* drawn = plan.drawn_at((*graph_)[id]); drawn != nullptr && drawn->noise) {
                first_variates_[(*graph_)[id].parameter] = variates_.size();
                variates_.resize(variates_.size() + support_of((*graph_)[id].parameter).free_size());
            }
        }
    }

    [[nodiscard]] bool is_linear() const override { return cut_.is_operand; }

    bool holds(std::span<const double> values, bool spread) override {
        constexpr int trials = 12;
        Random random(0);
        set(values, random, false);
        std::vector<double> expected = centre_;
        std::vector<double> sizes = mapped(centre_, [](double one) { return std::abs(one); });
        std::vector<double> point(variates_.size());
        random.fill_normal(point);
        for (std::size_t variate = 0; variate < point.size(); ++variate) {
            const std::span<const double> moved = along(variate);
            for (std::size_t element = 0; element < moved.size(); ++element) {
                expected[element] += point[variate] * (moved[element] - centre_[element]);
                sizes[element] += std::abs(moved[element] - centre_[element]);
            }
        }
        const auto agree = [&](std::span<const double> one, std::span<const double> other) {
            return std::ranges::equal(one, other, [size = sizes.begin()](double left, double right) mutable {
                return std::abs(left - right) <= 1e-9 * *size++;
            });
        };
        variates_ = point;
        bool sound = agree(predictor(), expected) && (!spread || cut_.by_row);
        // If a row reads two groups of one effect, its sd changes with their signs.
        const std::vector<double> sds = spread ? measure() : std::vector<double>();
        for (int trial = 0; sound && spread && trial < trials; ++trial) {
            signs_ = random();
            sound = agree(measure(), sds);
        }
        signs_.reset();
        return sound;
    }

    void set(std::span<const double> values, Random& groups, bool spread) override {
        supplier_.begin(values, groups, groups);
        settled_.clear();
        std::ranges::fill(variates_, 0);
        const std::span<const double> found = predictor();
        centre_.assign(found.begin(), found.end());
        sds_ = spread ? measure() : std::vector<double>(found.size());
    }

    Operands at(double variate) override {
        after_.forward(scratch_, [&](const Program::Instruction& step) {
            if (step.parameter != predictor_number) {
                supply(step);
                return;
            }
            for (std::size_t element = 0; element < centre_.size(); ++element) {
                step.values[element] = centre_[element] + variate * sds_[element];
            }
        });
        return operands_;
    }

private:
    [[nodiscard]] const Support& support_of(std::size_t parameter) const {
        return supplier_.source(parameter).as<Standardized>()->standard_support();
    }

    /// What is drawn but is no noise may be a whole function, so it is drawn once.
    void supply(const Program::Instruction& step) {
        if (const auto known = settled_.find(step.parameter); known != settled_.end()) {
            std::ranges::copy(known->second, step.values.begin());
            return;
        }
        supplier_.supply(step, scratch_);
        if (supplier_.drawn(step.parameter) != nullptr) {
            settled_[step.parameter].assign(step.values.begin(), step.values.end());
        }
    }

    std::span<const double> predictor() {
        before_.forward(scratch_, [&](const Program::Instruction& step) {
            const auto first = first_variates_.find(step.parameter);
            if (first == first_variates_.end()) {
                supply(step);
                return;
            }
            const Support& support = support_of(step.parameter);
            const std::size_t width = support.free_size();
            const std::size_t rows = step.values.size() / supplier_.source(step.parameter).event().size();
            Scratch::Frame frame(scratch_);
            const std::span<double> free = frame.take(rows * width);
            Random signs(signs_.value_or(0), {}, step.parameter);
            for (std::size_t row = 0; row < rows; ++row) {
                const double sign = signs_ && signs.uniform() < 0.5 ? -1 : 1;
                for (std::size_t element = 0; element < width; ++element) {
                    free[row * width + element] = sign * variates_[first->second + element];
                }
            }
            if (!(support.constrain(free, step.operands, step.values, scratch_) > -infinity)) {
                std::ranges::fill(step.values, not_a_number);
            }
        });
        return before_.operand(cut_.predictor).values;
    }

    std::span<const double> along(std::size_t variate) {
        std::ranges::fill(variates_, 0);
        variates_[variate] = 1;
        return predictor();
    }

    std::vector<double> measure() {
        std::vector<double> squares(centre_.size());
        for (std::size_t variate = 0; variate < variates_.size(); ++variate) {
            const std::span<const double> moved = along(variate);
            for (std::size_t element = 0; element < moved.size(); ++element) {
                squares[element] += (moved[element] - centre_[element]) * (moved[element] - centre_[element]);
            }
        }
        std::ranges::transform(squares, squares.begin(), [](double square) { return std::sqrt(square); });
        return squares;
    }

    Supplier supplier_;
    std::unique_ptr<Graph> graph_;
    Cut cut_;
    Program before_;
    Program after_;
    std::vector<Operand> operands_;
    /// By the number of each unknown that is noise.
    std::map<std::size_t, std::size_t> first_variates_;
    std::vector<double> variates_;
    /// The seed of a sign for each group, in a trial.
    std::optional<std::uint64_t> signs_;
    std::map<std::size_t, std::vector<double>> settled_;
    std::vector<double> centre_;
    std::vector<double> sds_;
    Scratch scratch_;
};

} // namespace

NormalNoise::~NormalNoise() = default;

std::unique_ptr<NormalNoise> normal_noise(const Response& response, std::size_t first_row,
                                          std::size_t row_count) {
    const auto& planned = dynamic_cast<const PlannedResponse&>(response);
    auto graph = std::make_unique<Graph>(Graph::upon(*planned.plan.graph));
    std::optional<Cut> cut =
        find_cut(planned.plan, *graph, planned.select(*graph, first_row, row_count), row_count);
    if (!cut) {
        return nullptr;
    }
    cut->predictor = planned.plan.rewrites ? Linearizer(*graph).rewrite(cut->predictor) : cut->predictor;
    return std::make_unique<OnePredictor>(planned.plan, std::move(graph), std::move(*cut));
}

} // namespace credence
