title: Growth of a culture (made-up data)

data:
  hour: [0, 2, 4, 6, 8, 10]
  density: [0.11, 0.26, 0.49, 0.77, 0.88, 0.98]

model:
  series: {time: hour, solver: @NAME@, tolerance: 1e-4}
  priors:
    rate: lognormal(-1, 0.5)
  let:
    size: integral(rate * size * (1 - size), start=0.1)
  likelihood:
    density: normal(size, 0.03)

steps: [nuts, summary]
