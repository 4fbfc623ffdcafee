#include "readers/file.hpp"

#include <zip.h>

using namespace credence;
using namespace credence::testing;

namespace {

using Parts = std::map<std::string, std::string>;

std::string zipped(const Parts& parts) {
    const std::filesystem::path file = fresh_folder() / "parts.zip";
    zip_t* archive = zip_open(file.c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, text] : parts) {
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, text.data(), text.size(), 0), 0);
    }
    zip_close(archive);
    return read_file(file);
}

/// Its styles are 1 for a date, 2 for a time, and 3 for a number whose unit is spelled with a d.
File excel(const std::vector<std::string>& sheets, const std::string& options = "",
           const std::string& settings = "") {
    const auto link = [](const std::string& type, const std::string& part) {
        return "<Relationship Id='" + part + "' Type='x/" + type + "' Target='" + part + "'/>";
    };
    Parts parts{{"_rels/.rels", "<R>" + link("officeDocument", "/xl/book.xml") + "</R>"},
                {"xl/text.xml",
                 "<sst><si><t>site</t></si><si><r><t>New</t></r><r><t> </t></r><r><t>Town_x005F_</t></r>"
                 "<rPh><t>no</t></rPh></si></sst>"},
                {"xl/styles.xml",
                 R"(<s><numFmts><numFmt numFmtId="164" formatCode="[Red]0.0&quot; days&quot;"/></numFmts>
            <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>
            <xf numFmtId="21"/><xf numFmtId="164"/></cellXfs></s>)"}};
    std::string links = link("sharedStrings", "text.xml") + link("styles", "styles.xml");
    std::string tabs;
    for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet) {
        const std::string part = "s" + std::to_string(sheet) + ".xml";
        links += link("worksheet", part);
        tabs +=
            "<sheet name='Tab " + std::string(1, static_cast<char>('A' + sheet)) + "' r:id='" + part + "'/>";
        parts["xl/" + part] = "<worksheet><sheetData>" + sheets[sheet] + "</sheetData></worksheet>";
    }
    parts["xl/_rels/book.xml.rels"] = "<R>" + links + "</R>";
    parts["xl/book.xml"] = "<workbook>" + settings + "<sheets>" + tabs + "</sheets></workbook>";
    return File(zipped(parts), options, "book.xlsx");
}

std::string typed(const std::string& text) {
    return "<c t='inlineStr'><is><t>" + text + "</t></is></c>";
}

std::string stored(const std::string& number, int style = 0) {
    return "<c s='" + std::to_string(style) + "'><v>" + number + "</v></c>";
}

/// A sheet with the one column y.
std::string column(const std::vector<std::string>& cells) {
    return "<row>" + typed("y") + "</row><row>" + join(cells, "</row><row>") + "</row>";
}

File calc(const std::string& tables, const std::string& options = "") {
    return File(zipped({{"content.xml",
                         "<o:c><o:body><o:spreadsheet>" + tables + "</o:spreadsheet></o:body></o:c>"}}),
                options, "book.ods");
}

} // namespace

TEST_CASE("a sheet is a table like any other, wherever it stands") {
    const std::string sheet =
        "<row r='1'>" + typed("Soundings") + "</row><row r='3'><c r='C3' t='s'><v>0</v></c>" +
        typed("depth") + typed("day") + typed("wet") + "</row>" + "<row r='4'><c r='C4' t='s'><v>1</v></c>" +
        stored("1.1000000000000001", 3) + stored("25570.5", 1) + "<c t='b'><v>1</v></c></row><row r='5'/>" +
        "<row r='6'><c r='C6' t='str'><f>A1</f><v>b</v></c><c r='E6' s='1'><v>25569</v></c>" +
        "<c t='b'><v>0</v></c></row><row r='9'>" + typed("by boat") + "</row>";
    const File file = excel({"", sheet});
    CHECK(file.levels("site") == Labels{"New Town_", "b"});
    CHECK(file.numbers("depth") == Numbers{1.1, gap});
    CHECK(file.numbers("day") == Numbers{1.5, 0});
    CHECK(file.levels("day") == Labels{"1970-01-01", "1970-01-02 12:00:00"});
    CHECK(file.numbers("wet") == Numbers{1, 0});
    CHECK_THAT(file.remarks_on("site"), ContainsSubstring("row 9 of book.xlsx, sheet 'Tab B'"));
    CHECK_THAT(file.refusal_of_groups("depth"), ContainsSubstring("sheet 'Tab B', cell D6"));
}

TEST_CASE("a workbook's dates count from either origin, and its times are clocks") {
    CHECK(excel({column({stored("24107", 1)})}, "", "<workbookPr date1904='1'/>").numbers("y") == Numbers{0});
    CHECK(excel({column({stored("59", 1), stored("61", 1)})}).levels("y") ==
          Labels{"1900-02-28", "1900-03-01"});
    CHECK(excel({column({stored("0.5", 2), stored("1.25", 2)})}).levels("y") ==
          Labels{"12:00:00", "30:00:00"});
}

TEST_CASE("a stored number is never taken by the decimal mark of typed ones") {
    CHECK(excel({column({stored("1.234"), typed("2,5")})}).numbers("y") == Numbers{1.234, 2.5});
    CHECK(excel({column({stored("1.234"), typed("1.234")})}, "decimal: comma").numbers("y") ==
          Numbers{1.234, 1234});
    CHECK_THAT(excel({column({stored("1"), typed("1,234")})}).refusal_of("y"),
               ContainsSubstring("ambiguous"));
}

TEST_CASE("errors and formulas with no value are refused at their cells") {
    const std::string zero = "<c><f>1-1</f><v>0</v></c>";
    const std::string asks = "<calcPr fullCalcOnLoad='1'/>";
    CHECK_THAT(excel({column({stored("1"), stored("2"), "<c t='e'><v>#DIV/0!</v></c>"})}).refusal_of("y"),
               ContainsSubstring("cell A4 (row 3), column 'y': '#DIV/0!'"));
    CHECK_THAT(excel({column({stored("1"), "<c><f>A2</f><v/></c>"})}).refusal_of("y"),
               ContainsSubstring("never computed"));
    CHECK_THAT(excel({column({zero, zero})}, "", asks).refusal_of("y"), ContainsSubstring("never computed"));
    CHECK(excel({column({zero, "<c><f>2</f><v>2</v></c>"})}, "", asks).numbers("y") == Numbers{0, 2});
    CHECK(excel({column({zero})}).numbers("y") == Numbers{0});
}

TEST_CASE("a sheet is chosen by name or number") {
    const std::vector sheets{column({stored("1")}), std::string("<row><c s='1'/></row>"),
                             column({stored("3")})};
    CHECK_THAT(excel(sheets).refusal_of("y"), ContainsSubstring("2 sheets with data: 'Tab A', 'Tab C'"));
    CHECK(excel(sheets, "sheet: tab c").numbers("y") == Numbers{3});
    CHECK(excel(sheets, "sheet: 1").numbers("y") == Numbers{1});
    CHECK_THAT(excel(sheets, "sheet: 4").refusal_of("y"), ContainsSubstring("has no sheet '4'"));
}

TEST_CASE("long sheets read the same across the pieces in which they are parsed") {
    Random random(1);
    Numbers values(9000);
    std::vector<std::string> cells;
    std::string rows;
    for (double& value : values) {
        value = random.normal();
        cells.push_back(stored(number_text(value)));
        rows += "<t:table-row>\n<t:table-cell o:value-type='float' o:value='" + number_text(value) +
                "'/></t:table-row>";
    }
    CHECK(excel({column(cells)}).numbers("y") == values);
    const std::string header = "<t:table-row><t:table-cell><x:p>y</x:p></t:table-cell></t:table-row>";
    const std::string tables = "<t:table t:name='a'>" + header + rows + rows +
                               "</t:table><t:table t:name='b'>" + header + "<t:table-row-group>" + rows +
                               "</t:table-row-group></t:table>";
    CHECK(calc(tables, "sheet: b").numbers("y") == values);
    CHECK(calc(tables, "sheet: a").numbers("y").size() == 2 * values.size());
}

TEST_CASE("OpenDocument repeats rows and cells") {
    const File file = calc(R"(<t:table t:name="only"><t:table-row>
        <t:table-cell><x:p>a</x:p></t:table-cell><t:table-cell><x:p>b</x:p></t:table-cell>
        <t:table-cell><o:annotation><x:p>no</x:p></o:annotation><x:p>day</x:p></t:table-cell>
        <t:table-cell><x:p>who</x:p></t:table-cell></t:table-row>
      <t:table-row t:number-rows-repeated="2">
        <t:table-cell o:value-type="percentage" o:value="0.125" t:number-columns-repeated="2"><x:p>13%</x:p></t:table-cell>
        <t:table-cell o:value-type="date" o:date-value="1970-01-03T06:00:00"/>
        <t:table-cell o:value-type="string"><x:p>A<x:s x:c="2"/><x:span>B</x:span></x:p></t:table-cell>
        <t:table-cell t:number-columns-repeated="16000"/></t:table-row>
      <t:table-row t:number-rows-repeated="1048000"><t:table-cell t:number-columns-repeated="1024"/></t:table-row></t:table>)");
    CHECK(file.numbers("b") == Numbers{0.125, 0.125});
    CHECK(file.numbers("day") == Numbers{2.25, 2.25});
    CHECK(file.levels("who") == Labels{"A  B"});
}

TEST_CASE("a workbook that is broken, or expands past the limit, is refused") {
    CHECK_THAT(File("y\n1\n", "", "book.xlsx").refusal_of("y"), ContainsSubstring("is not a workbook"));
    CHECK_THAT(File("\xD0\xCF\x11", "", "book.xlsx").refusal_of("y"), ContainsSubstring("password"));
    CHECK_THAT(excel({"<row><c>"}).refusal_of("y"), ContainsSubstring("not well-formed"));
    CHECK_THAT(excel({column({"<c t='s'><v>9</v></c>"})}).refusal_of("y"), ContainsSubstring("damaged"));
    CHECK_THAT(
        calc("<t:table t:name='a'><t:table-row t:number-rows-repeated='2000000000'><t:table-cell><x:p>y</x:p>"
             "</t:table-cell></t:table-row></t:table>")
            .refusal_of("y"),
        ContainsSubstring("limit of 256 MiB"));
    CHECK_THAT(excel({column({typed(std::string(std::size_t{33} << 20U, 'a'))})}).refusal_of("y"),
               ContainsSubstring("limit of 32 MiB"));
    // The part's size stands 22 bytes into its header, and 24 into its line of the directory.
    std::string bytes = zipped({{"content.xml", std::string(1000, ' ')}});
    bytes[22 + 3] = bytes[bytes.find("PK\1\2") + 24 + 3] = 0x50;
    CHECK_THAT(File(bytes, "", "book.ods").refusal_of("y"), ContainsSubstring("limit of 1024 MiB"));
}
