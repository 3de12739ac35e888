"""One request's entries in the cache, each under a key that covers all that it depends on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from xai_core.domain.check_results import CheckResult
from xai_core.domain.explanation import Explanation
from xai_core.domain.prediction import Prediction
from xai_core.domain.profile import serialize_checkpoint
from xai_core.domain.request import CaseRequest
from xai_core.domain.results import StepResult, Unsupported
from xai_core.hashing import compute_digest
from xai_core.storage.disk_cache import DiskCache


@dataclass(frozen=True)
class ResultCache:
    """The entries of `request`'s text and model in `cache`.

    Attributes:
        engine_version: Part of every key.
        is_erased: Whether a tombstone key is set. No entry of an erased text is kept.
    """

    cache: DiskCache
    request: CaseRequest
    engine_version: int
    is_erased: Callable[[Iterable[str]], bool]

    def build_key(self, kind: str, *parts: object) -> str:
        """Return the key of an entry of `kind` that also depends on `parts`."""
        profile = self.request.profile
        engine = {"version": self.engine_version, "precision": profile.precision}
        checkpoint = serialize_checkpoint(profile.checkpoint)
        return compute_digest(kind, engine, self.request.text, checkpoint, *parts)

    def find_prediction(self) -> Prediction | None:
        """Return the cached prediction, if there is one."""
        key = self._build_prediction_key()
        outputs = self.cache.get_many([key]).get(key)
        return outputs and Prediction(self.request.profile.taxonomy, outputs)

    def save_prediction(self, prediction: Prediction) -> None:
        """Cache `prediction`."""
        self.write_entries({self._build_prediction_key(): dict(prediction.outputs)})

    def find_result(
        self, key: str, result_type: type[Explanation | CheckResult]
    ) -> StepResult | None:
        """Return the entry under `key` as a `result_type`, or as `Unsupported`."""
        if (entry := self.cache.get_many([key]).get(key)) is None:
            return None
        if "unavailable" in entry:
            return Unsupported(entry["unavailable"])
        return msgspec.convert(entry, result_type)

    def save_result(self, key: str, result: StepResult) -> None:
        """Cache `result` under `key`."""
        if isinstance(result, Unsupported):
            self.write_entries({key: {"unavailable": result.reason}})
        else:
            self.write_entries({key: msgspec.to_builtins(result)})

    def create_score_cache(self, *variant: object) -> PassCache:
        """Return the cache of model passes. `variant` distinguishes an altered model."""
        return PassCache(self, self.build_key("pass", *variant)[:32])

    def write_entries(self, entries: Mapping[str, Any]) -> None:
        """Write `entries`, unless the text is erased."""
        if self.is_erased(self.request.erasure_keys):
            return
        self.cache.set_many(entries)
        # An erasure commits its tombstone before it clears the cache. If both happened since the
        # first check, this write is the only one left to remove.
        if self.is_erased(self.request.erasure_keys):
            self.cache.clear_entries()

    def _build_prediction_key(self) -> str:
        return self.build_key("prediction", self.request.profile.taxonomy.output_keys)


@dataclass(frozen=True)
class PassCache:
    """One model's outputs for one text's perturbations: the keys in `results` under `prefix`."""

    results: ResultCache
    prefix: str

    def get_many(self, keys: Iterable[str]) -> dict[str, float]:
        """Return the cached output of each of `keys` that has one."""
        entries = self.results.cache.get_many(self.prefix + key for key in keys)
        return {key.removeprefix(self.prefix): value for key, value in entries.items()}

    def set_many(self, outputs: Mapping[str, float]) -> None:
        """Cache `outputs` by key."""
        self.results.write_entries({self.prefix + key: value for key, value in outputs.items()})
