# Data: see data/README.md.
title: A network of penguins' kinds and measurements, and how sure its arrows are

data: {file: data/penguins.csv, missing: drop}

steps:
  - learn_structure:
      variables: [species, island, sex, bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g]
      continuous: [flipper_length_mm, body_mass_g]
      forbid: [island -> species]
      bootstrap: 200
  - test_graph
  - learn_tables
  - query: {given: {bill_length_mm: 45, body_mass_g: 4200}, likelihood: {sex: {female: 0.8, male: 0.2}}}
  - sample_network: {rows: 100, given: {species: Gentoo}}
  - report
