data {
  int N;
  vector[N] returns;
}
parameters {
  real start;
  real<lower=0> drift;
  vector[N] shock;
}
transformed parameters {
  vector[N] level = start + drift * cumulative_sum(shock);
}
model {
  start ~ normal(0, 2);
  drift ~ normal(0, 0.3);
  shock ~ std_normal();
  returns ~ normal(0, exp(level));
}
