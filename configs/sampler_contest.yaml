# Data: see data/README.md.
# The report compares the samplers by ess_per_second and ess_per_evaluation, and shows that their estimates agree.
title: Which sampler gives the most for its time, on a regression with correlated slopes?

data: data/stackloss.csv

model:
  priors:
    intercept: normal(20, 20)
    slope[3]: normal(0, 5)
    sigma: half_normal(5)
  let:
    expected: intercept + columns(center(AIRFLOW), center(WATERTEMP), center(ACIDCONC)) @ slope
  likelihood:
    STACKLOSS: student_t(4, expected, sigma)

steps:
  - nuts: {id: fit}
  - summary
  - efficiency
  - report

sweep:
  steps.fit:
    - nuts
    - hmc
    - slice: {draws: 2000}
    - metropolis: {draws: 10000}
  seed: [1, 2]
