#pragma once

// From the cells of a column, as typed, to numbers or labels.

#include "typing/conventions.hpp"
#include "typing/numbers.hpp"

#include <credence/data.hpp>

namespace credence::readers {

/// Cells in order, in about as many bytes as they take in the file. None holds a zero byte.
class Cells {
public:
    class Iterator {
    public:
        explicit Iterator(const char* start) : cell_(start) {}
        std::string_view operator*() const { return cell_; }
        void operator++() { cell_ = cell_.data() + cell_.size() + 1; }
        bool operator!=(const Iterator& other) const { return cell_.data() != other.cell_.data(); }

    private:
        std::string_view cell_;
    };

    void add(std::string_view cell) {
        text_.append(cell).push_back('\0');
        ++count_;
    }
    /// Makes room for so many times the cells that it has, which spares copying them as they grow.
    void expect(std::size_t times) { text_.reserve(text_.size() * times); }
    /// Makes room for new cells of up to this many bytes.
    void reset(std::size_t bytes) {
        text_.clear();
        text_.reserve(bytes);
        count_ = 0;
    }
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::string_view text() const { return text_; }
    /// There must be one.
    [[nodiscard]] std::string_view last() const {
        return text_.c_str() + (count_ == 1 ? 0 : text_.rfind('\0', text_.size() - 2) + 1);
    }
    [[nodiscard]] Iterator begin() const { return Iterator(text_.c_str()); }
    [[nodiscard]] Iterator end() const { return Iterator(text_.c_str() + text_.size()); }

private:
    std::string text_;
    std::size_t count_ = 0;
};

/// The mark of the first number that reads under one mark only.
Decimal decimal_mark_of(const Cells& cells);

/// Names the place of a cell, from its index: "rain.csv, line 5 (row 4), column 'rain'".
using Locate = std::function<std::string(std::size_t)>;

/// A vector of numbers, truth values, dates or labels. A column that is none of them has a fault.
Variable read_column(const std::string& name, const Cells& cells, const Conventions& conventions,
                     Decimal mark, const Locate& locate);

/// Keeps one variable of each name, and gives it a fault if there were more.
void refuse_repeated_names(DataSet& data, const std::string& file_name, std::string_view things);

} // namespace credence::readers
