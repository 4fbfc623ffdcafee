title: A drug's kinetics in 100 subjects
data: kinetics.json

model:
  series: {time: hour, by: subject, from: 0}
  priors:
    typical[3]: normal([0.4, -2.5, 3.4], 1)
    spread[3]: half_normal(0.5)
    log_absorption[subject]: normal(typical[1], spread[1])
    log_elimination[subject]: normal(typical[2], spread[2])
    log_volume[subject]: normal(typical[3], spread[3])
    sigma: half_normal(1)
  let:
    gut: integral(-exp(log_absorption[subject]) * gut, start=dose)
    blood: integral(exp(log_absorption[subject]) * gut - exp(log_elimination[subject]) * blood, start=0)
  likelihood:
    level: lognormal(log(blood) - log_volume[subject], sigma)

steps: [nuts, write_stan_csv]
