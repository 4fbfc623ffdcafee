title: A run folder that every later release must open
seed: 3
# Simulated.
data:
  plot: [north, north, south, south, west, west]
  yield: [4.1, 5.0, 6.2, 5.7, 3.3, 4.0]

model:
  priors:
    level[plot]: normal(5, 2)
    noise: half_normal(1)
  let:
    contrast: level["south"] - level["north"]
  likelihood:
    yield: normal(level[plot], noise)
  keep: [contrast]

steps:
  - log_density: {at: {level: [4, 6, 4], noise: 1}}
  - map
  - nuts: {chains: 2, draws: 40}
  - summary
  - convergence
  - predict
  - loo
