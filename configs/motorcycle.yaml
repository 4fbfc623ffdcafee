# Data: see data/README.md.
title: A head's acceleration in a simulated crash, with a smooth mean and a smooth spread

data: data/motorcycle.csv

model:
  formula:
    - accel ~ s(times, k=20)
    - sigma ~ s(times)

steps:
  - nuts
  - summary
  - predict
  - report
