data {
  int N;
  vector[N] dose, response;
}
parameters {
  real baseline, rise;
  real<lower=0> half, hill, sigma;
}
model {
  baseline ~ normal(0, 10);
  rise ~ normal(0, 20);
  half ~ lognormal(2, 1);
  hill ~ lognormal(0, 0.5);
  sigma ~ normal(0, 5);
  response ~ normal(baseline + rise ./ (1 + pow(half ./ dose, hill)), sigma);
}
