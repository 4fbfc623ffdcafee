# Data: see data/README.md.
title: Survival with advanced lung cancer, by proportional hazards

data: data/lung.csv

model:
  formula: days | censored(status == "alive") ~ age + sex
  family: cox
  keep: {hazard_ratio: "exp(`sex[male]`)"}

steps:
  - nuts
  - summary
  - predict: {at: {age: 60, sex: [female, male]}}
  - ppc
  - report
