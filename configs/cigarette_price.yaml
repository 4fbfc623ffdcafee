# Data: see data/README.md. A state's taste for smoking moves both its price and its sales, so a plain regression is
# confounded. The general sales tax moves the price, and is assumed to act on sales in no other way.
title: How demand for cigarettes answers to price, by an instrument

data: data/cigarettes.csv

model:
  priors:
    a: normal(5, 2)
    b: normal(5, 2)
    by_tax: normal(0, 0.1)
    price_by_income: normal(0, 1)
    packs_by_income: normal(0, 1)
    elasticity: normal(0, 2)
    confounding: normal(0, 2)
    price_sd: exponential(2)
    packs_sd: exponential(2)
  let:
    log_price: log(price)
    log_packs: log(packs)
    wealth: center(log(income))
    expected_price: a + by_tax * center(sales_tax) + price_by_income * wealth
    # What the tax and income leave of the price carries the unmeasured taste, so it is adjusted for.
    surprise: log_price - expected_price
  likelihood:
    log_price: normal(expected_price, price_sd)
    log_packs: normal(b + elasticity * center(log_price) + packs_by_income * wealth + confounding * surprise, packs_sd)

steps:
  - dag:
      edges: [sales_tax -> price -> packs, price <-> packs, sales_tax <- income -> price, income -> packs]
  - identify: {treatment: price, outcome: packs}
  - nuts
  - summary
  - report
