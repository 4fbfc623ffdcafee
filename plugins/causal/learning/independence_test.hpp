#pragma once

#include "learning/strata.hpp"

#include <mutex>

namespace credence::causal {

/// What the data say against two variables' being independent, given some others.
struct Verdict {
    /// "G2", "Fisher's z" or "residuals".
    const char* method = "";
    double statistic = 0;
    /// 0 if the data can't test it.
    double degrees = 0;
    /// By the statistic's distribution in large samples.
    double p_value = 1;
    /// Whether the strata are too small to trust that, and a p-value that allows for them.
    bool thin = false;
    double cautious_p_value = 1;
};

/// Threads may share it.
class IndependenceTest {
public:
    /// The cases are complete, and outlive it.
    explicit IndependenceTest(const Cases& cases) : cases_(cases), all_(Partition(cases)) {}

    [[nodiscard]] Verdict operator()(Node first, Node second, const Nodes& given) const;

private:
    [[nodiscard]] Verdict partial_correlation(Node first, Node second, const Nodes& given) const;

    const Cases& cases_;
    mutable std::mutex mutex_;
    mutable Strata all_;
};

} // namespace credence::causal
