# Data: simulated by ../versus_cmdstan.py.
title: Returns whose log volatility walks at random
data: volatility.json

model:
  priors:
    start: normal(0, 2)
    drift: half_normal(0.3)
    shock[N]: normal(0, 1)
  let:
    level: start + drift * cumsum(shock)
  likelihood:
    returns: normal(0, exp(level))
  keep: [level]

steps: [nuts, write_stan_csv]
