"""Studies: conditions times runs, each run in an ordinary run folder."""

from rolecall.experiment.study.built_in import STUDIES, show_study, studies
from rolecall.experiment.study.folder import StudyFolder, StudyRun, read_study
from rolecall.experiment.study.plan import Condition
from rolecall.experiment.study.settings import STUDY, StudySettings

__all__ = [
    "STUDIES",
    "STUDY",
    "Condition",
    "StudyFolder",
    "StudyRun",
    "StudySettings",
    "read_study",
    "show_study",
    "studies",
]
