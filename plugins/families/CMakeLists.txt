# Close relatives share a plugin.
foreach(folder circular combinators continuous discrete multivariate normal series)
  add_subdirectory(${folder})
endforeach()
credence_add_plugin(regressions regressions.cpp)
