# Data: simulated by ../versus_cmdstan.py.
title: Hill's curve of response against dose
data: dose_response.json

model:
  priors:
    baseline: normal(0, 10)
    rise: normal(0, 20)
    half: lognormal(2, 1)
    hill: lognormal(0, 0.5)
    sigma: half_normal(5)
  likelihood:
    response: normal(baseline + rise / (1 + (half / dose)^hill), sigma)

steps: [nuts, write_stan_csv]
