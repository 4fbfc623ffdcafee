# Two multilevel models, compared, with long chains.
prob: 0.8
data: ../../../configs/data/oats.csv
models:
  line: { formula: yield ~ nitrogen + variety + (1 | block) + (1 | block:variety) }
  flat: { formula: yield ~ variety + (1 | block) }
steps:
  - nuts: { draws: 2500 }
  - summary
  - means: { model: line, set: variety, contrasts: pairwise }
  - loo
  - compare
  - report
