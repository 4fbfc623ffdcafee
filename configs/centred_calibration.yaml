# The standard errors are those of eight_schools.yaml. `sbc` simulates the estimates, so these only give their number.
# Both models have one posterior, but in the centred one the sampler misses the smallest spreads.
title: Is the inference right? A centred and a non-centred hierarchy, by simulation-based calibration

data:
  school: [A, B, C, D, E, F, G, H]
  estimate: [0, 0, 0, 0, 0, 0, 0, 0]
  standard_error: [15, 10, 16, 11, 9, 11, 10, 18]

models:
  centred:
    priors:
      typical: normal(0, 5)
      spread: half_normal(5)
      effect[school]: normal(typical, spread)
    likelihood: &likelihood
      estimate: normal(effect[school], standard_error)
  noncentred:
    priors:
      typical: normal(0, 5)
      spread: half_normal(5)
      effect[school]: noncentered(normal(typical, spread))
    likelihood: *likelihood

steps:
  - sbc:
      replications: 200
      sampler: {nuts: {chains: 1}}
      variables: [typical, spread, "effect[A]"]
  - report
