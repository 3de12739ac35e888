"""Pipelines and applications as a new process would create them, and records of their calls."""

import sqlite3
from contextlib import closing

from xai_core.application import Application
from xai_core.services.pipeline import ExplanationPipeline
from xai_core.settings import load_settings
from xai_core.storage.database import DATABASE_NAME
from xai_core.storage.disk_cache import DiskCache


def create_pipeline(cache_directory=None):
    """Return a new pipeline on `cache_directory`, by default that of the test's home."""
    return ExplanationPipeline(DiskCache(cache_directory or load_settings().cache_directory))


def create_application():
    """Return a new application on the test's home. It reads the registries again."""
    return Application(load_settings())


def record_calls(monkeypatch, owner, name):
    """Return a list that gains the positional arguments of each call of `owner.name`."""
    calls, function = [], getattr(owner, name)

    def record_call(*arguments, **options):
        calls.append(arguments)
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, record_call)
    return calls


def read_case_rows(home):
    with closing(sqlite3.connect(home / "data" / DATABASE_NAME)) as connection:
        return connection.execute("SELECT * FROM cases ORDER BY id").fetchall()
