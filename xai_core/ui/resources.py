"""Objects that all users of a server share."""

from functools import cache

# Plotly uses any pandas that it finds in sys.modules, even one that the job queue's thread has only
# partly imported. Importing it before that thread starts prevents this.
import pandas  # noqa: F401

from xai_core.application import Application, get_application
from xai_core.domain.profile import BUILT_IN_PROFILES, DEFAULT_PROFILE, Profile
from xai_core.jobs.job_queue import JobQueue
from xai_core.jobs.study_job import StudyJob
from xai_core.services.profiles import load_profile
from xai_core.settings import Settings

_study_jobs: dict[Application, dict[str, StudyJob]] = {}


def get_job_queue() -> JobQueue:
    """Return the queue that runs the model."""
    return get_application().get_job_queue()


def get_study_jobs() -> dict[str, StudyJob]:
    """Return the mutable mapping from a study's name to its latest job."""
    return _study_jobs.setdefault(get_application(), {})


def get_profiles() -> dict[str, Profile]:
    """Return the server's profiles by name. The first is the one that it was started with."""
    return _load_profiles(get_application().settings)


@cache
def _load_profiles(settings: Settings) -> dict[str, Profile]:
    default = load_profile(
        settings.profile or DEFAULT_PROFILE,
        model=settings.model,
        taxonomy=settings.taxonomy,
        budget=settings.budget,
        precision=settings.precision,
    )
    return {default.name: default} | {name: load_profile(name) for name in BUILT_IN_PROFILES}
