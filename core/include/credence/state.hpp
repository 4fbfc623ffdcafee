#pragma once

#include <credence/random.hpp>

#include <map>
#include <string>
#include <vector>

namespace credence {

/// Carries a sampler, a product or a job's answer to bytes or back: one list of calls serves both directions.
/// Saving changes nothing. Restoring sets sizes too, and throws std::out_of_range if the bytes run out.
class CREDENCE_API State {
public:
    /// For saving.
    State() = default;
    /// For restoring.
    explicit State(std::string saved) : bytes_(std::move(saved)), restoring_(true) {}

    void operator()(double& number);
    void operator()(std::size_t& count);
    void operator()(bool& flag);
    void operator()(std::string& text);
    void operator()(Random& random);
    void operator()(std::vector<double>& numbers);
    void operator()(std::vector<bool>& flags);

    template <class Part>
    requires requires(Part& part, State& state) { part.exchange(state); }
    void operator()(Part& part) { part.exchange(*this); }

    template <class Item> void operator()(std::vector<Item>& items) {
        items.resize(length(items.size()));
        for (Item& item : items) {
            (*this)(item);
        }
    }

    template <class Item> void operator()(std::map<std::string, Item>& items) {
        std::vector<std::string> names;
        names.reserve(items.size());
        for (const auto& item : items) {
            names.push_back(item.first);
        }
        (*this)(names);
        for (const std::string& name : names) {
            (*this)(items[name]);
        }
    }

    /// Saves a collection's size, or gives the saved one. Each of its items must pass something.
    [[nodiscard]] std::size_t length(std::size_t size);

    [[nodiscard]] bool restoring() const { return restoring_; }
    [[nodiscard]] const std::string& saved() const { return bytes_; }

private:
    void pass(void* bytes, std::size_t count);

    std::string bytes_;
    std::size_t next_ = 0;
    bool restoring_ = false;
};

} // namespace credence
