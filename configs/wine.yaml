# Data: see data/README.md.
title: What makes a white wine bitter? Ratings from 1 to 5 by nine judges

data: data/wine.csv

model:
  formula: rating ~ temp + contact + (1 | judge)
  family: ordinal

steps:
  - nuts
  - summary
  - predict: {at: {temp: [cold, warm], contact: "no", judge: 1}}
  - report
