"""The top level of a file: its statements, and the arguments with which it calls its functions."""

import ast
import sys
from collections.abc import Sequence
from copy import deepcopy
from types import FrameType
from typing import Any

from gdreg.check.conventions.pieces import Piece
from gdreg.check.conventions.slicing import (
    DEFINITIONS,
    execute,
    names_read,
    needed,
)
from gdreg.check.conventions.steps import counts_steps
from gdreg.check.diagnosis.syntax import text
from gdreg.check.student import Namespace


def flattened(nodes: Sequence[tuple[str, Any]]) -> list[Any]:
    """The statements that run when the file is run as a script, each knowing its file or cell."""
    found: list[Any] = []
    for filename, node in nodes:
        for each in ast.walk(node):
            vars(each)["filename"] = filename
        is_main = isinstance(node, ast.If) and "__name__" in text(node.test)
        found += node.body if is_main else [node]
    return found


def observe(block: Sequence[Any], pieces: Sequence[Piece], namespace: Namespace) -> None:
    """Give each piece the arguments of the first call that the file itself makes to it."""
    watched: dict[Any, list[Piece]] = {}
    for piece in pieces:
        constructors = [each for each in piece.family if each.__name__ == "__init__"]
        for function in [piece.family[0], *constructors]:
            watched.setdefault(function.__code__, []).append(piece)
    depth = 0

    def _profile(frame: FrameType, event: str, _: Any) -> None:
        nonlocal depth
        if frame.f_code in watched and event in ("call", "return"):
            for piece in watched[frame.f_code] if event == "call" and not depth else ():
                values = frame.f_globals | frame.f_locals
                for name in (each.name for each in piece.parameters):
                    if name in values and name not in piece.seen and _is_for(piece, name, frame):
                        value = values[name]
                        piece.seen[name] = deepcopy(value)
            depth += 1 if event == "call" else -1

    called = {piece.name.partition(".")[0] for piece in pieces}
    called_methods = tuple(f".{piece.function.__name__}(" for piece in pieces if piece.owner)
    plain = [node for node in block if not isinstance(node, DEFINITIONS) and not counts_steps(node)]
    callers = [
        node
        for node in plain
        if "plt" not in text(node)
        and (
            names_read(node, namespace) & called
            or any(each in text(node) for each in called_methods)
        )
    ]
    if not callers:
        return
    wanted = {
        earlier
        for node in callers
        for earlier in [
            *needed(plain[: plain.index(node)], names_read(node, namespace), namespace),
            node,
        ]
    }
    profile = sys.getprofile()
    sys.setprofile(_profile)
    try:
        execute([node for node in plain if node in wanted], namespace)
    finally:
        sys.setprofile(profile)


def _is_for(piece: Piece, name: str, frame: FrameType) -> bool:
    is_global = any(each.name == name and each.place == "global" for each in piece.parameters)
    return name in frame.f_locals or (is_global and frame.f_code is piece.family[0].__code__)
