from .built_in import STUDIES, show_study, studies
from .folder import StudyFolder, StudyRun, read_study
from .plan import Condition
from .settings import STUDY, StudySettings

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
