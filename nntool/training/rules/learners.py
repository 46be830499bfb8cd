"""Choosing who applies a lesson's rules."""

from nntool.training.rules.competition import CompetitiveLearner
from nntool.training.rules.descent import DescentLearner
from nntool.training.rules.graph import GraphLearner
from nntool.training.rules.layer import LayerLearner
from nntool.training.rules.lesson import Learner, Lesson

LEARNERS: tuple[type[Learner], ...] = (LayerLearner, DescentLearner, GraphLearner, CompetitiveLearner)


def learner_for(lesson: Lesson) -> Learner:
    """Return the first learner that accepts a lesson."""
    for learner in LEARNERS:
        if learner.accepts(lesson):
            return learner(lesson)
    rules = ", ".join(f"{learned.key} by {learned.name}" for learned in lesson.blocks)
    raise ValueError(
        f"This network cannot learn {rules}. learngd and learngdm need derivatives, which hard limits, "
        "competitions and distances lack. learnp and learnwh need an output layer whose processing only "
        "scales rows, and adapt or trains if there are layer delays. learnpn and learnh need a network of "
        "one layer. Competitive rules need a negdist and compet layer, as competlayer, selforgmap and lvqnet "
        "make. Change the learnFcn, or set learn = False."
    )
