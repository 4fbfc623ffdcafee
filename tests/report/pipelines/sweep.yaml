# Numbers along the axis, labels as colours, and two runs that fail.
data: { y: [1, 2, 4] }
model:
  priors:
    mu: normal(0, 1)
  likelihood:
    y: normal(mu, 1)
steps:
  - nuts: { chains: 1, draws: 100 }
  - summary
  - loo
  - report: { id: page }
sweep:
  steps.nuts.draws: [1, 100, 1000]
  model.priors.mu:
    - normal(0, 1)
    - normal(0, 10)
