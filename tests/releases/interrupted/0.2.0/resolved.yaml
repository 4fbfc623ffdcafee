title: A run folder that every later release must open
seed: 3
data:
  - plot: [north, north, south, south, west, west]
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
  - map:
      prior: true
      starts: 4
      iterations: 10000
  - nuts:
      chains: 1
      draws: 40
      warmup: 400
      thin: 1000
      init: map
      search: true
      transform: true
      target_accept: 0.8
      metric: auto
      max_depth: 10
  - summary:
      prob: 0.9
