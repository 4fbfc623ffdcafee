# Data: see data/README.md. The school had 763 boys.
title: Influenza in a boarding school. An epidemic as differential equations

data: data/influenza.csv

model:
  series: {time: date}
  priors:
    contacts: lognormal(log(2), 0.5)
    days_ill: lognormal(log(2), 0.5)
    first: lognormal(log(2), 1)
    shape: gamma(2, 0.1)
  let:
    infections: contacts * susceptible * ill / 763
    susceptible: integral(-infections, start=763 - first)
    ill: integral(infections - ill / days_ill, start=first)
  likelihood:
    in_bed: negative_binomial(ill, shape)
  keep: {reproduction: contacts * days_ill}

steps:
  - nuts
  - summary
  - forecast: {steps: 5}
  - report
