data { int N; array[N] int person, choice; vector[N] reward; }
transformed data { int P = max(person); }
parameters { real typical; real<lower=0> spread, greed; vector[P] z_pace; }
transformed parameters { vector[P] pace = typical + spread * z_pace; }
model {
  vector[P] rate = inv_logit(pace);
  vector[N] lead;
  vector[2] worth;
  for (n in 1:N) {
    if (n == 1 || person[n] != person[n - 1]) worth = [0.5, 0.5]';
    lead[n] = worth[2] - worth[1];
    worth[choice[n] + 1] += rate[person[n]] * (reward[n] - worth[choice[n] + 1]);
  }
  typical ~ normal(-1, 1);
  spread ~ std_normal();
  greed ~ lognormal(1, 1);
  z_pace ~ std_normal();
  choice ~ bernoulli_logit(greed * lead);
}
