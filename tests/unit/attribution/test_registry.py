from xai_core.attribution import registry
from xai_core.attribution.registry import METHODS
from xai_core.domain.explanation import DEFAULT_METHODS


def test_methods_lists_default_methods_then_optional_ones():
    optional_keys = ["integrated_gradients", "layer_gradients"]
    assert list(METHODS) == [*DEFAULT_METHODS, *optional_keys]
    assert [key for key, spec in METHODS.items() if spec.is_optional] == optional_keys


def test_import_methods_resolves_every_lazy_import():
    registry.import_methods()
    for key in METHODS:
        # Unlike attribute access, the namespace dictionary does not resolve a lazy import.
        assert type(vars(registry)[key]).__name__ == "module"
