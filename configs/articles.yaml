# Data: see data/README.md.
title: Articles by doctoral students, of whom some would never publish

data: data/articles.csv

model:
  formula:
    - articles ~ sex + young_children + log1p(mentor_articles)
    - zero ~ log1p(mentor_articles)
  family: zero_inflated_negative_binomial

steps:
  - nuts
  - summary
  - ppc: {statistics: [mean, zeros]}
  - report
