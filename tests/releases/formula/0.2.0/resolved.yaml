title: A formula's run folder that every later release must open
seed: 3
data:
  - kind: [a, b, c, d, e, f, g, h, i, j, a, b, c, d, e, f, g, h, i, j]
    site: [p, q, r, p, q, r, p, q, r, p, q, r, p, q, r, p, q, r, p, q]
    dose: [1, 4, 2, 5, 3, 1, 4, 2, 5, 3, 2, 5, 3, 1, 4, 2, 5, 3, 1, 4]
    gain: [4.1, 5.0, 6.2, 5.7, 3.3, 4.0, 7.1, 5.5, 6.6, 2.9, 4.8, 5.9, 5.8, 4.2, 4.4, 4.1, 7.0, 6.3, 5.1, 3.8]
model:
  formula: gain ~ kind + dose + (1 + dose | site)
steps:
  - nuts:
      chains: 2
      draws: 20
      warmup: 400
      thin: 1
      search: true
      transform: true
      target_accept: 0.8
      metric: auto
      max_depth: 10
  - summary:
      prob: 0.9
  - waic:
      {}
