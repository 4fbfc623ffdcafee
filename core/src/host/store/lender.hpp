#pragma once

#include "host/store/run_folder.hpp"
#include "host/store/stored_work.hpp"
#include "host/store/work_folder.hpp"

namespace credence {

/// The finished steps of a run folder in which no run is at work.
class Lender {
public:
    explicit Lender(const std::filesystem::path& folder) : folder_(folder), stored_(store_of(folder)) {}

    /// Copies the files of the step with that key into another folder's `work`, and gives its record's
    /// content. Nothing if there is no such step, or if its files are not whole. Throws std::system_error or
    /// Damaged.
    [[nodiscard]] std::optional<std::string> copy(const RunFolder::Task& step,
                                                  const std::filesystem::path& work) const;

private:
    std::filesystem::path folder_;
    StoredWork stored_;
};

} // namespace credence
