find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIRECTORY csv.h REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIRECTORY rapidjson/reader.h REQUIRED)

add_library(reader_parts STATIC column.cpp conventions.cpp dates.cpp numbers.cpp text.cpp)
target_link_libraries(reader_parts PUBLIC Credence::sdk fmt::fmt)

credence_add_plugin(csv_reader csv.cpp layout.cpp records.cpp LIBRARIES reader_parts ${CSV_LIBRARY})
target_include_directories(csv_reader SYSTEM PRIVATE ${CSV_INCLUDE_DIRECTORY})

credence_add_plugin(json_reader json.cpp LIBRARIES reader_parts)
target_include_directories(json_reader SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIRECTORY})
# RapidJSON 1.1 adds to a null pointer to learn that its empty stack must grow.
if(CREDENCE_SANITIZE)
  target_compile_options(json_reader PRIVATE -fno-sanitize=pointer-overflow)
endif()
