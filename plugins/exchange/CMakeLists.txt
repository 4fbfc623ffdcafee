find_package(ZLIB REQUIRED)

credence_add_plugin(read_draws read_draws.cpp alignment.cpp LIBRARIES fmt::fmt)
credence_add_plugin(stan_csv_reader stan_columns.cpp stan_csv.cpp LIBRARIES fmt::fmt ZLIB::ZLIB)
set_source_files_properties(stan_csv.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
credence_add_plugin(stored_draws_reader stored_draws.cpp LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
credence_add_plugin(write_stan_csv write_stan_csv.cpp LIBRARIES fmt::fmt)
credence_add_plugin(write_draws write_draws.cpp LIBRARIES fmt::fmt)

find_library(XLSXWRITER_LIBRARY xlsxwriter)
find_library(ZIP_LIBRARY zip)
find_package(pugixml REQUIRED)
if(XLSXWRITER_LIBRARY AND ZIP_LIBRARY)
  credence_add_plugin(write_tables table_formats.cpp write_tables.cpp
    LIBRARIES fmt::fmt pugixml::pugixml ${XLSXWRITER_LIBRARY} ${ZIP_LIBRARY})
else()
  message(WARNING "libxlsxwriter (libxlsxwriter-dev) or libzip (libzip-dev) is missing: skipping write_tables")
endif()

find_library(NETCDF_LIBRARY netcdf)
find_path(NETCDF_INCLUDE_DIRECTORY netcdf.h)
if(NOT NETCDF_LIBRARY OR NOT NETCDF_INCLUDE_DIRECTORY)
  message(WARNING "netCDF-C (libnetcdf-dev) is missing: skipping write_netcdf, and the reader of NetCDF")
  return()
endif()
credence_add_plugin(netcdf_files inference_data.cpp netcdf_group.cpp netcdf_library.cpp netcdf_model.cpp
  time_labels.cpp write_netcdf.cpp LIBRARIES fmt::fmt ${NETCDF_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(netcdf_files SYSTEM PRIVATE ${NETCDF_INCLUDE_DIRECTORY})
target_compile_definitions(netcdf_files PRIVATE CREDENCE_VERSION="${PROJECT_VERSION}")
