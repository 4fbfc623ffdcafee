#pragma once

#include "table/record.hpp"

#include <csv.h>

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace credence::readers {

/// Stands for the separator of a file of one column.
inline constexpr char no_separator = '\0';

/// Splits text into records with libcsv, and counts its lines. Empty lines give no record.
class RecordSplitter {
public:
    /// A space as the separator stands for any run of spaces.
    RecordSplitter(char separator, std::function<void(const Record&)> take);
    RecordSplitter(const RecordSplitter&) = delete;
    RecordSplitter& operator=(const RecordSplitter&) = delete;
    ~RecordSplitter();

    void feed(std::string_view text);
    /// False if the text ends inside a quote.
    bool finish();
    /// Where the record that is being read starts.
    [[nodiscard]] std::size_t line() const { return line_; }

private:
    static void on_cell(void* text, std::size_t size, void* splitter);
    static void on_record_end(int terminator, void* splitter);
    void end_record(int terminator);
    std::size_t parse(std::string_view text);

    csv_parser parser_{};
    char separator_;
    std::function<void(const Record&)> take_;
    std::string text_;
    std::vector<std::size_t> ends_;
    std::vector<std::string_view> cells_;
    std::size_t line_ = 1;
    int last_terminator_ = 0;
    bool has_stray_quote_ = false;
    /// Until the text has had one, no cell holds a line's end.
    bool has_quotes_ = false;
    /// An exception may not unwind through libcsv, so it waits here.
    std::exception_ptr failure_;
};

} // namespace credence::readers
