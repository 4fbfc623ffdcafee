title: Thirty people learn which of two levers pays
data: learning.json

model:
  series: {by: person}
  priors:
    typical: normal(-1, 1)
    spread: half_normal(1)
    pace[person]: normal(typical, spread)
    greed: lognormal(1, 1)
  let:
    rate: inv_logit(pace[person])
    left: lag(left + rate * (1 - choice) * (reward - left), start=0.5)
    right: lag(right + rate * choice * (reward - right), start=0.5)
  likelihood:
    choice: bernoulli(inv_logit(greed * (right - left)))

steps: [nuts, write_stan_csv]
