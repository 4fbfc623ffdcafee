#include "host/pipeline/keys.hpp"

#include "base/registry/library.hpp"
#include "base/values/digest.hpp"
#include "base/values/files.hpp"
#include "host/pipeline/mentions.hpp"
#include "host/pipeline/sources.hpp"

#include <algorithm>

#include <credence/detail/lists.hpp>

namespace credence {
namespace {

/// Empty if it can't be read, which the step that reads it will report.
std::string digest_of(const std::filesystem::path& file) {
    try {
        return is_regular_file(file) ? Digest::of_file(file) : "";
    } catch (const std::system_error&) {
        return "";
    }
}

std::string digest_of(const Variable& variable) {
    Digest digest;
    digest.add(variable.name).add(variable.numbers).add(variable.labels).add(variable.fault ? 1 : 0);
    digest.add(variable.levels).add(std::string(variable.zeros.begin(), variable.zeros.end()));
    return digest.add(variable.shape).text();
}

/// So that 0.80 counts as 0.8.
Config plain_value(const StepDeclaration& step, const Config::Entry& option) {
    const Option* declared = find_by(step.options, &Option::name, option.key.text());
    const bool is_number = declared != nullptr && declared->type == Option::Type::number;
    return is_number ? Config::of_text(number_text(option.value.number())) : option.value;
}

class Keys {
public:
    explicit Keys(Plan& plan) : plan_(plan), registry_(*plan.data.registry) {
        Digest host;
        const bool known = add_library(host, {host_library(), CREDENCE_VERSION});
        base_ = known ? host.add(plan.seed).add(plan.data.rewrites ? 1 : 0).text() : "";
        for (const auto& source : plan.data.data) {
            if (!source->digest.empty()) {
                plan.provenance.files[source->resolved.find("file")->text()] = source->digest;
                // A key holds what was read, whatever read it.
                list_libraries([&](const Listing& listing) {
                    return listing.kind == "reader" && listing.name == source->reader;
                });
            }
        }
        for (const NamedModel& model : plan.models) {
            models_[&model] = key_of(model);
        }
    }

    void assign(std::size_t place) {
        PlannedStep& step = plan_.steps[place];
        Digest digest;
        bool known = true;
        const auto add_key = [&](const std::string& key) {
            digest.add(key);
            known = known && !key.empty();
        };
        add_key(base_);
        digest.add(step.id).add(step.declaration->name);
        for (const NamedModel& model : plan_.models) {
            if (step.model == nullptr || step.model == &model) {
                add_key(models_[&model]);
            }
        }
        for (const std::size_t earlier : awaited_by(plan_.steps, place)) {
            add_key(plan_.steps[earlier].key);
        }
        if (step.surveys_run()) {
            digest.add(plan_.resolved);
        }

        Mentions mentions;
        Digest length;
        for (const Config::Entry& option : step.options.resolved().entries()) {
            const std::string& name = option.key.text();
            const bool sets_length = step.samples && (name == "chains" || name == "draws" || name == "until");
            (sets_length ? length : digest).add(name).add(plain_value(*step.declaration, option));
            if (!sets_length && name != "id" && name != "from" && name != "model") {
                mentions.add(option.value);
            }
        }
        step.reads.files.insert(mentions.paths.begin(), mentions.paths.end());
        for (const MemoryTable& table : plan_.data.tables) {
            if (step.reads.files.erase(table.name) > 0) {
                digest.add(table.options);
                std::ranges::for_each(table.data->variables,
                                      [&](const Variable& variable) { digest.add(digest_of(variable)); });
            }
        }
        add_files(digest, step.reads.files);
        add_data(digest, mentions, step.reads.all_data);
        known = add_plugins(digest, step, mentions) && known;
        step.work_key = known ? digest.text() : "";

        if (step.samples && step.options.has("until")) {
            known = add_libraries(length, judges_mixing) && known;
        }
        step.key = known ? length.add(step.work_key).text() : "";
    }

private:
    static bool judges_mixing(const Listing& listing) {
        return contains(listing.abilities, Listing::judges_mixing);
    }

    std::string key_of(const NamedModel& model) {
        const ModelSource& source = model.model->source();
        Mentions mentions;
        mentions.add(source.config);
        Digest digest;
        digest.add(model.name).add(without_spacing(source.config)).add(without_spacing(source.unexpanded));
        add_names(digest, *model.model);
        for (const std::string& warning : model.model->warnings()) {
            digest.add(without_positions(warning));
        }
        add_files(digest, mentions.paths);
        add_data(digest, mentions, false);
        // The key holds what a front end wrote.
        list_libraries([&](const Listing& listing) {
            return listing.kind == "front end" && source.unexpanded.find(listing.name) != nullptr;
        });
        return add_calls(digest, mentions) ? digest.text() : "";
    }

    /// Spacing counts where it shows in results.
    static void add_names(Digest& digest, const Model& model) {
        for (const Quantity& quantity : model.quantities()) {
            digest.add(quantity.name).add(quantity.shape);
        }
        for (const Term& term : model.terms()) {
            digest.add(term.name);
        }
    }

    /// A message names data that stands in the pipeline by its line, which a comment would change.
    [[nodiscard]] std::string without_positions(std::string message) const {
        for (const auto& source : plan_.data.data) {
            const std::string position = source->position.source ? source->position.describe() : "";
            for (std::size_t at = 0;
                 !position.empty() && (at = message.find(position)) != std::string::npos;) {
                message.erase(at, position.size());
            }
        }
        return message;
    }

    void add_files(Digest& digest, const std::set<std::string>& paths) {
        for (const std::string& path : paths) {
            const std::filesystem::path file = located(plan_.data.folder, path);
            const auto [entry, added] = plan_.provenance.files.try_emplace(file);
            if (added) {
                entry->second = digest_of(file);
            }
            digest.add(path).add(entry->second);
        }
    }

    void add_data(Digest& digest, const Mentions& mentions, bool all) {
        const std::vector<std::string> plain = mapped(mentions.names, folded);
        const std::set names(plain.begin(), plain.end());
        for (const auto& source : plan_.data.data) {
            bool used = false;
            for (const Variable& variable : source->variables) {
                // A name may find a column whatever its case, but for a single letter.
                if (all || mentions.names.contains(variable.name) ||
                    (variable.name.size() > 1 && names.contains(folded(variable.name)))) {
                    digest.add(key_of(*source, variable));
                    used = true;
                }
            }
            // A source's key and levels also order the labels of the others.
            if (used || !source->key.empty() || !source->levels.empty()) {
                add_options(digest, *source);
            }
        }
    }

    void add_options(Digest& digest, const DataSource& source) {
        digest.add(source.key).add(source.drops_missing ? 1 : 0);
        digest.add(std::string(source.excluded.begin(), source.excluded.end()));
        for (const auto& [column, labels] : source.levels) {
            digest.add(column).add(labels);
        }
        // A key matches the source's rows to that column wherever else it is.
        for (const auto& other : plan_.data.data) {
            for (const Variable& variable : other->variables) {
                if (!source.key.empty() && folded(variable.name) == folded(source.key)) {
                    digest.add(key_of(*other, variable));
                }
            }
        }
    }

    const std::string& key_of(const DataSource& source, const Variable& listed) {
        const auto [entry, added] = variables_.try_emplace(&listed);
        if (added) {
            entry->second = digest_of(source.filled(listed));
        }
        return entry->second;
    }

    /// This and those below give false if the code of a plugin can't be told from another version of it.
    bool add_plugins(Digest& digest, const PlannedStep& step, const Mentions& mentions) {
        const bool known = add_libraries(digest, [&](const Listing& listing) {
            return (listing.scope() == "step" &&
                    (listing.name == step.declaration->name || mentions.names.contains(listing.name))) ||
                   ((listing.kind == "inspector" || listing.kind == "transform") &&
                    (step.fits() || step.declaration->needs_model)) ||
                   (listing.kind == "reader" && !step.reads.files.empty()) ||
                   (listing.kind == "draws reader" && step.reads.draws_readers.contains(listing.name)) ||
                   (judges_mixing(listing) && mentions.names.contains("until"));
        });
        return add_calls(digest, mentions) && known;
    }

    bool add_calls(Digest& digest, const Mentions& mentions) {
        const auto named = [&](const std::string& name) { return mentions.names.contains(name); };
        const bool has_kernel = !registry_
                                     .origins([&](const Listing& listing) {
                                         return listing.kind == "kernel" && named(listing.name);
                                     })
                                     .empty();
        return add_libraries(digest, [&](const Listing& listing) {
            return listing.kind == "solver" ? named("integral")
                   : listing.kind == "kernel"
                       ? named(listing.name) || (has_kernel && std::ranges::any_of(listing.abilities, named))
                       : (listing.kind == "distribution" || listing.kind == "function") &&
                             named(listing.name);
        });
    }

    /// In the provenance, but in no key.
    void list_libraries(const std::function<bool(const Listing&)>& wanted) {
        Digest unused;
        add_libraries(unused, wanted);
    }

    bool add_libraries(Digest& digest, const std::function<bool(const Listing&)>& wanted) {
        bool known = true;
        for (const Registry::Origin& origin : registry_.origins(wanted)) {
            known = add_library(digest, origin) && known;
        }
        return known;
    }

    bool add_library(Digest& digest, const Registry::Origin& origin) {
        const std::string code =
            origin.file.empty() ? plan_.data.plugins_version : library_digest(origin.file);
        if (!code.empty() && !origin.file.empty()) {
            plan_.provenance.libraries[origin.file.filename()] = {origin.version, code};
        }
        digest.add(code);
        return !code.empty();
    }

    Plan& plan_;
    const Registry& registry_;
    std::string base_;
    std::map<const NamedModel*, std::string> models_;
    std::map<const Variable*, std::string> variables_;
};

} // namespace

void assign_keys(Plan& plan) {
    Keys keys(plan);
    for (std::size_t place = 0; place < plan.steps.size(); ++place) {
        keys.assign(place);
    }
}

std::string changed_file(const PlannedStep& step, const std::filesystem::path& folder,
                         const Provenance& provenance) {
    for (const std::string& path : step.reads.files) {
        const auto listed = provenance.files.find(located(folder, path));
        if (listed == provenance.files.end() || digest_of(listed->first) != listed->second) {
            return path;
        }
    }
    return {};
}

} // namespace credence
