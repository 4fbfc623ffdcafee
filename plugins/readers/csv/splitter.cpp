#include "csv/splitter.hpp"

#include "typing/text.hpp"

#include <algorithm>
#include <utility>

namespace credence::readers {
namespace {

constexpr unsigned char lenient = CSV_REPALL_NL | CSV_EMPTY_IS_NULL;
constexpr unsigned char strict = lenient | CSV_STRICT | CSV_STRICT_FINI;

std::size_t count_line_ends(std::string_view text) {
    const char end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    return text.find(end) == std::string_view::npos ? 0 : std::count(text.begin(), text.end(), end);
}

} // namespace

RecordSplitter::RecordSplitter(char separator, std::function<void(const Record&)> take)
    : separator_(separator), take_(std::move(take)) {
    csv_init(&parser_, strict);
    csv_set_delim(&parser_, separator);
    // libcsv grows its buffer by this much at a time, and an unclosed quote makes one cell of a whole file.
    csv_set_blk_size(&parser_, 1U << 16U);
}

RecordSplitter::~RecordSplitter() {
    csv_free(&parser_);
}

std::size_t RecordSplitter::parse(std::string_view text) {
    const std::size_t parsed = csv_parse(&parser_, text.data(), text.size(), on_cell, on_record_end, this);
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    if (parsed < text.size() && csv_error(&parser_) != CSV_EPARSE) {
        throw std::bad_alloc();
    }
    return parsed;
}

void RecordSplitter::feed(std::string_view text) {
    has_quotes_ = has_quotes_ || text.find('"') != std::string_view::npos;
    for (text.remove_prefix(parse(text)); !text.empty(); text.remove_prefix(parse(text))) {
        has_stray_quote_ = true;
        csv_set_opts(&parser_, lenient);
        text.remove_prefix(parse(text.substr(0, 1)));
        csv_set_opts(&parser_, strict);
    }
}

bool RecordSplitter::finish() {
    const bool closed = csv_fini(&parser_, on_cell, on_record_end, this) == 0;
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return closed;
}

void RecordSplitter::on_cell(void* text, std::size_t size, void* splitter) {
    auto& self = *static_cast<RecordSplitter*>(splitter);
    try {
        if (text != nullptr) {
            self.text_.append(static_cast<const char*>(text), size);
        }
        if (text != nullptr || self.separator_ != ' ') {
            self.ends_.push_back(self.text_.size());
        }
    } catch (...) {
        self.failure_ = std::current_exception();
    }
}

void RecordSplitter::on_record_end(int terminator, void* splitter) {
    auto& self = *static_cast<RecordSplitter*>(splitter);
    try {
        if (!self.failure_) {
            self.end_record(terminator);
        }
    } catch (...) {
        self.failure_ = std::current_exception();
    }
}

void RecordSplitter::end_record(int terminator) {
    const bool follows_return = std::exchange(last_terminator_, terminator) == '\r';
    if (ends_.empty()) {
        line_ += follows_return && terminator == '\n' ? 0 : 1;
        return;
    }
    cells_.clear();
    std::size_t start = 0;
    for (const std::size_t end : ends_) {
        cells_.push_back(trimmed({text_.data() + start, end - start}));
        start = end;
    }
    const std::size_t inner_lines = has_quotes_ ? count_line_ends(text_) : 0;
    take_({cells_, line_, inner_lines, has_stray_quote_});
    line_ += 1 + inner_lines;
    text_.clear();
    ends_.clear();
    has_stray_quote_ = false;
}

} // namespace credence::readers
