# Data: see data/README.md. Each subject swallowed one dose, in mg per kg, at hour 0. Levels are in mg per litre.
title: How is theophylline absorbed and cleared? Kinetics in a population

data: {file: data/theophylline.csv, where: hour > 0}

model:
  series: {time: hour, by: subject, from: 0}
  priors:
    typical_absorption: lognormal(log(1.5), 0.7)
    typical_clearance: lognormal(log(0.04), 0.7)
    typical_volume: lognormal(log(0.5), 0.7)
    spread[3]: half_normal(0.5)
    absorption[subject]: lognormal(log(typical_absorption), spread[1])
    clearance[subject]: lognormal(log(typical_clearance), spread[2])
    volume[subject]: lognormal(log(typical_volume), spread[3])
    sigma: half_normal(0.5)
  let:
    gut: integral(-absorption[subject] * gut, start=dose)
    body: integral(absorption[subject] * gut - clearance[subject] / volume[subject] * body, start=0)
  likelihood:
    level: lognormal(log(body / volume[subject]), sigma)
  keep: {half_life: log(2) * typical_volume / typical_clearance}

steps:
  - nuts
  - summary: {variables: [typical_absorption, typical_clearance, typical_volume, half_life, spread, sigma]}
  - ppc
  - report
