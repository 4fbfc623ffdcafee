# Data: see data/README.md.
title: Does one wait for Old Faithful tell of the next? A hidden Markov model

data: data/geyser.csv

model:
  priors:
    moves[2, 2]: dirichlet(1)
    usual[2]: ordered(normal([55, 80], 10))
    spread[2]: lognormal(log(7), 0.5)
    state: markov([0.5, 0.5], moves)
  likelihood:
    waiting: normal(usual[state], spread[state])

steps:
  - nuts
  - summary: {variables: [moves, usual, spread]}
  - forecast: {steps: 3}
  - report
