title: An enzyme that binds ten thousand times faster than it turns over
data: stiff.json

model:
  series: {time: minute, from: 0}
  priors:
    binding: lognormal(9, 0.5)
    turnover: lognormal(0, 0.5)
    sigma: half_normal(0.2)
  let:
    flow: binding * (0.1 - bound) * free - 5000 * bound
    free: integral(-flow, start=1)
    bound: integral(flow - turnover * bound, start=0)
  likelihood:
    left: lognormal(log(free), sigma)

steps: [nuts, write_stan_csv]
