# Data: see data/README.md. Car drivers in Great Britain had to wear seat belts from February 1983.
title: Did the seat belt law save drivers? A structural series, and its forecast

data: data/drivers.csv

model:
  series: {time: month}
  priors:
    level_sd: half_normal(0.1)
    season_sd: half_normal(0.02)
    sigma: half_normal(0.2)
    law: normal(0, 0.5)
    level[month]: random_walk(level_sd, start=normal(7.5, 1))
    season[month]: seasonal(12, season_sd, start=normal(0, 0.3))
  likelihood:
    casualties: lognormal(level[month] + season[month] + law * belt_law, sigma)
  keep: {saved_share: 1 - exp(law)}

steps:
  - nuts
  - summary: {variables: [saved_share, level_sd, season_sd, sigma]}
  - forecast: {at: data/drivers_1985.csv}
  - report
