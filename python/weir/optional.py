"""The libraries that weir works with, but does not require."""
import sys


def is_instance(value: object, module: str, name: str) -> bool:
    """Whether the value is of a library's class. This imports nothing, since no value can be before someone has."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, getattr(library, name))
