#include "host/store/lender.hpp"

#include "base/values/digest.hpp"
#include "base/values/files.hpp"
#include "host/store/step_record.hpp"

#include <algorithm>

namespace credence {

std::optional<std::string> Lender::copy(const RunFolder::Task& step,
                                        const std::filesystem::path& work) const {
    for (const std::string& name : stored_.named(work_name(step.id, step.work_key, step.key))) {
        const StoredWork::Work& found = stored_.works.at(name);
        const auto place_of = [&](const std::string& file) {
            const std::filesystem::path aside = store_of(folder_) / name / file;
            return exists(aside) ? aside : folder_ / file;
        };
        const auto is_whole = [&](const auto& entry) {
            return is_regular_file(place_of(entry.first)) &&
                   Digest::of_file(place_of(entry.first)) == entry.second;
        };
        if (step.key.empty() || found.key != step.key || !std::ranges::all_of(found.files, is_whole)) {
            continue;
        }
        if (std::optional<StepRecord> record = StepRecord::read(found.record_file)) {
            for (const auto& entry : found.files) {
                create_directories((work / entry.first).parent_path());
                write_copy(work / entry.first, place_of(entry.first));
            }
            return std::move(record->content);
        }
    }
    return std::nullopt;
}

} // namespace credence
