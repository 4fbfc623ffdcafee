// It solves no equation: it uses the closed form, as an expert would. Its chains start near the
// prior's centre, since from Stan's usual starts some swap absorption with elimination.
data { int N; array[N] int subject; vector[N] hour, dose, level; }
transformed data { int S = max(subject); }
parameters {
  vector<offset=[0.4, -2.5, 3.4]', multiplier=0.1>[3] typical;
  vector<lower=0>[3] spread;
  vector<multiplier=0.2>[S] z_absorption, z_elimination, z_volume;
  real<lower=0> sigma;
}
transformed parameters {
  vector[S] log_absorption = typical[1] + spread[1] * z_absorption;
  vector[S] log_elimination = typical[2] + spread[2] * z_elimination;
  vector[S] log_volume = typical[3] + spread[3] * z_volume;
}
model {
  vector[S] absorption = exp(log_absorption);
  vector[S] elimination = exp(log_elimination);
  vector[S] height = absorption ./ (absorption - elimination) ./ exp(log_volume);
  typical ~ normal([0.4, -2.5, 3.4], 1);
  spread ~ normal(0, 0.5);
  z_absorption ~ std_normal();
  z_elimination ~ std_normal();
  z_volume ~ std_normal();
  sigma ~ std_normal();
  level ~ lognormal(log(dose .* height[subject] .* (exp(-elimination[subject] .* hour) - exp(-absorption[subject] .* hour))), sigma);
}
