data {
  int N;
  array[N] int subject, word, correct;
  vector[N] noise;
}
transformed data {
  matrix[N, 1] X = to_matrix(noise);
}
parameters {
  real intercept, slope;
  real<lower=0> sd_subject, sd_word;
  vector[max(subject)] z_subject;
  vector[max(word)] z_word;
}
transformed parameters {
  vector[max(subject)] by_subject = sd_subject * z_subject;
  vector[max(word)] by_word = sd_word * z_word;
}
model {
  intercept ~ normal(0, 2);
  slope ~ std_normal();
  sd_subject ~ std_normal();
  sd_word ~ std_normal();
  z_subject ~ std_normal();
  z_word ~ std_normal();
  correct ~ bernoulli_logit_glm(X, intercept + by_subject[subject] + by_word[word], [slope]');
}
