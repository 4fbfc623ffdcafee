# Data: simulated by ../versus_cmdstan.py.
title: Counts whose log rate is a Gaussian process
data: latent_gp.json

model:
  priors:
    level: normal(1, 1)
    swing: gamma(3, 4)
    reach: inv_gamma(5, 20)
    f: gp(time, matern(swing^2, reach, 1.5))
  likelihood:
    count: poisson(exp(level + f))

steps: [nuts, write_stan_csv]
