"""Bayesian inference from formulas, pipelines and data frames.

    run = credence.fit("Reaction ~ Days + (1 + Days | Subject)", frame)
    run["summary"].tables["summary"]
"""

from credence._core import version as __version__
from credence._errors import CredenceWarning, InputError, StepError
from credence._likelihoods import Likelihood, likelihood
from credence._pipelines import check, fit, run
from credence._runs import Page, Run, Step
from credence._sources import Source

__all__ = ["CredenceWarning", "InputError", "Likelihood", "Page", "Run", "Source", "Step", "StepError",
           "__version__", "check", "fit", "likelihood", "run"]
