#pragma once

#include <credence/front_end.hpp>

namespace credence::formula {

/// The user's `priors`, by the names that results give.
class Overrides {
public:
    /// Throws InputError for a prior that would differ by row.
    Overrides(Config priors, const FrontEndSetup& setup);

    /// The prior of the first name that has one, or null. Spaces and backticks don't count.
    const Config* find(const std::vector<std::string>& names);
    /// Whether that is part of some name.
    [[nodiscard]] bool mentions(const std::string& text) const;
    /// Whether `find` has been asked for it.
    [[nodiscard]] bool is_known(const Config& key) const;
    /// Throws InputError for a prior whose name `find` was never asked for.
    void require_all_known() const;

    /// A prior on the whole line stands for its positive part, as in brms. Any other stays as it is.
    [[nodiscard]] Config positive_part(const Config& prior) const;
    [[nodiscard]] bool is_of_matrix(const Config& prior) const;
    /// As `ordered` is, and `normal` is not.
    [[nodiscard]] bool is_of_whole_vector(const Config& prior) const;

private:
    /// Null if the prior starts with no distribution's name.
    [[nodiscard]] const DistributionDeclaration* declaration_of(const Config& prior) const;

    const FrontEndSetup& setup_;
    Config priors_;
    std::vector<std::string> known_;
};

} // namespace credence::formula
