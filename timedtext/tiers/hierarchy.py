"""ELAN's constraints between tiers, and traversal of their parent links."""

from collections.abc import Mapping

ASSOCIATION, SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"
INCLUDED_IN, TIME_SUBDIVISION = "Included_In", "Time_Subdivision"
# The constraints under which annotations have no times of their own.
SYMBOLIC_CONSTRAINTS = (ASSOCIATION, SUBDIVISION)
CONSTRAINTS = (TIME_SUBDIVISION, INCLUDED_IN, *SYMBOLIC_CONSTRAINTS)


def find_roots(parent_by_name: Mapping[str, str]) -> dict[str, str]:
    """Return each tier's root tier. In the result's order, parents precede their children.

    A tier whose parent is missing is a root, and so is one tier in each cycle of parents.
    """
    root_by_name: dict[str, str] = {}
    for name in parent_by_name:
        path: dict[str, None] = {}
        while name in parent_by_name and name not in root_by_name and name not in path:
            path[name] = None
            name = parent_by_name[name]
        if path:
            root = root_by_name.get(name, next(reversed(path)))
            root_by_name |= dict.fromkeys(reversed(path), root)
    return root_by_name
