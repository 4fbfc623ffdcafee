// Its relative tolerance is Credence's default, where Stan's own is 1e-10.
functions {
  vector rates(real t, vector y, real binding, real turnover) {
    real flow = binding * (0.1 - y[2]) * y[1] - 5000 * y[2];
    return [-flow, flow - turnover * y[2]]';
  }
}
data { int N; array[N] real minute; vector[N] left; }
parameters { real<lower=0> binding, turnover, sigma; }
model {
  array[N] vector[2] y = ode_bdf_tol(rates, [1, 0]', 0, minute, 1e-6, 1e-8, 100000, binding, turnover);
  binding ~ lognormal(9, 0.5);
  turnover ~ lognormal(0, 0.5);
  sigma ~ normal(0, 0.2);
  left ~ lognormal(log(y[:, 1]), sigma);
}
