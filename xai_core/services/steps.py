"""The steps of a case, their order, and the versions of the algorithms behind them."""

from dataclasses import dataclass

from xai_core.attribution.registry import METHODS, MethodSpec
from xai_core.checks.registry import CHECKS, CheckSpec
from xai_core.domain.case import Case
from xai_core.domain.results import ENGINE_KEY

# Increment when segmentation, tokenization or the forward pass changes a result.
ENGINE_VERSION = 1


@dataclass(frozen=True)
class Step:
    """One run of the method or check `spec`. A preview gives a provisional explanation."""

    spec: MethodSpec | CheckSpec
    is_preview: bool = False

    @property
    def is_single_pass(self) -> bool:
        return isinstance(self.spec, MethodSpec) and self.spec.is_single_pass


def get_algorithm_versions() -> dict[str, int]:
    """Return the version of the engine and of every registered method and check."""
    specs: list[MethodSpec | CheckSpec] = [*METHODS.values(), *CHECKS.values()]
    return {ENGINE_KEY: ENGINE_VERSION} | {spec.key: spec.version for spec in specs}


def plan_steps(case: Case, *, include_previews: bool = False) -> list[Step]:
    """Return the steps that `case` lacks, with the results that take least time first.

    With `include_previews`, the stochastic methods give provisional results before any final one.
    """
    request, results = case.request, case.results
    methods = sorted(
        (METHODS[key] for key in request.methods if results.get_result(key) is None),
        key=lambda method: (method.is_optional, not method.is_single_pass, method.is_stochastic),
    )
    first_round = [
        Step(method, is_preview=include_previews and method.is_stochastic)
        for method in methods
        if method.key not in results.explanations
    ]
    second_round = [Step(method) for method in methods if Step(method) not in first_round]
    checks = [Step(CHECKS[key]) for key in request.checks if results.get_result(key) is None]
    return [*first_round, *second_round, *checks]


def select_check_inputs(case: Case, check: CheckSpec) -> tuple[str, ...]:
    """Return the methods of `case`'s request whose explanations `check` reads."""
    return check.select_inputs(key for key in case.request.methods if key not in case.unavailable)
