# Data: simulated by ../versus_cmdstan.py.
title: Correct answers, with crossed effects of subject and word
data: crossed.json

model:
  priors:
    intercept: normal(0, 2)
    slope: normal(0, 1)
    sd_subject: half_normal(1)
    sd_word: half_normal(1)
    by_subject[subject]: noncentered(normal(0, sd_subject))
    by_word[word]: noncentered(normal(0, sd_word))
  likelihood:
    correct: bernoulli(inv_logit(intercept + slope * noise + by_subject[subject] + by_word[word]))

steps: [nuts, write_stan_csv]
