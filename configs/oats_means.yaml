# Data: see data/README.md.
title: Which variety of oats yields most, and how much does nitrogen add?

data: data/oats.xlsx

model:
  formula: yield ~ variety * nitrogen + (1 | block / variety)

steps:
  - nuts
  - means: {set: variety, contrasts: pairwise}
  - means: {id: slopes, slope: nitrogen, set: variety}
  - plot: {x: nitrogen, by: variety}
  - write_tables: {format: latex}
  - report
