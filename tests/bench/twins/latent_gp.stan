data {
  int N;
  array[N] real time;
  array[N] int count;
}
parameters {
  real level;
  real<lower=0> swing, reach;
  vector[N] z_f;
}
transformed parameters {
  vector[N] f = cholesky_decompose(add_diag(gp_matern32_cov(time, swing, reach), 1e-10)) * z_f;
}
model {
  level ~ normal(1, 1);
  swing ~ gamma(3, 4);
  reach ~ inv_gamma(5, 20);
  z_f ~ std_normal();
  count ~ poisson_log(level + f);
}
