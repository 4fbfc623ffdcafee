# Data: see data/README.md. From mid-2011, California made drivers answer yes or no to becoming a donor. The effect of
# `asked` is its change less that of the other states, which assumes that it would have changed as they did.
title: Organ donors after a change of question, by difference in differences

data: data/organ_donors.csv

model:
  # Any state may shift between the two periods. That spread is the yardstick for California's shift.
  formula: rate ~ asked + state + quarter + (1 | state:period)

steps:
  - nuts
  - effect: {treatment: asked, outcome: rate, values: [0, 1], among: asked == 1}
  - report
