"""Reads the rules, and gives each column a default and candidates, with reasons."""

from encadvisor.recommend.overrides import Overrides
from encadvisor.recommend.plan import Plan, Step
from encadvisor.recommend.recommender import Options, recommend
from encadvisor.recommend.rulebook import Rulebook
from encadvisor.recommend.space import Candidate, Choice, Space

__all__ = ["Candidate", "Choice", "Options", "Overrides", "Plan", "Rulebook", "Space", "Step", "recommend"]
