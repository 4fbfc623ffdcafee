data { int N; array[N] int week, cases; }
transformed data {
  int W = max(week);
  vector[6] weights = reverse([0.1, 0.2, 0.25, 0.2, 0.15, 0.1]');
}
parameters { real<lower=0> wander, seed, shape; vector[W] z_steps; }
transformed parameters {
  vector[W] log_R = cumulative_sum(append_row(0.5 + 0.5 * z_steps[1], wander * z_steps[2:]));
}
model {
  vector[W] R = exp(log_R);
  vector[N + 6] infections = rep_vector(seed, N + 6);
  for (n in 1:N) infections[n + 6] = R[week[n]] * dot_product(weights, infections[n:n + 5]);
  wander ~ normal(0, 0.3);
  z_steps ~ std_normal();
  seed ~ lognormal(2, 1);
  shape ~ lognormal(3, 1);
  cases ~ neg_binomial_2(infections[7:], shape);
}
