title: An epidemic whose reproduction number wanders by the week
data: renewal.json

model:
  priors:
    wander: half_normal(0.3)
    log_R[week]: random_walk(wander, start=normal(0.5, 0.5))
    seed: lognormal(2, 1)
    shape: lognormal(3, 1)
  let:
    infections: exp(log_R[week]) * lag_sum(infections, [0.1, 0.2, 0.25, 0.2, 0.15, 0.1], start=seed)
  likelihood:
    cases: negative_binomial(infections, shape)

steps: [nuts, write_stan_csv]
