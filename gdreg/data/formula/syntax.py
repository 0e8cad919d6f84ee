"""R's expression syntax: text to a tree, and a tree back to the label that R prints."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from gdreg.data.formula.values import number_text
from gdreg.support.errors import InputError

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
# Loosest first, as in R's ?Syntax. "!" and "sign" (as in -x) stand before their operand.
_PRECEDENCE = (
    ("~",), ("|",), ("&",), ("!",), _COMPARISONS, ("+", "-"), ("*", "/"), ("%in%", "%%", "%/%"),
    (":",), ("sign",), ("^",),
)  # fmt: skip
_RANK = {symbol: rank for rank, symbols in enumerate(_PRECEDENCE) for symbol in symbols}
_UNSPACED = ("^", ":", "/", "%%", "%/%")
_DEEPEST = 40

_CONSTANTS = ("TRUE", "FALSE", "NA", "Inf")
_RESERVED = {*_CONSTANTS, ".", "NULL", "NaN", "if", "else", "for", "in", "while", "repeat"}
_RESERVED |= {"function", "next", "break"}
_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?(?![\w.]))
      | (?P<name>{_NAME})
      | (?P<column>`(?:[^`\\]|\\.)*`)
      | (?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
      | (?P<symbol>%in%|%/?%|[=!<>]=|\*\*|::|&&|\|\||[\w.]+|\S)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"\\": "\\", "n": "\n", "r": "\r", "t": "\t", "`": "`", '"': '"', "'": "'"}
_ADVICE = {
    **dict.fromkeys(("&&", "and"), "Write & for 'and'."),
    **dict.fromkeys(("||", "or"), "Write | for 'or'."),
    **dict.fromkeys("`\"'", "This quote is never closed."),
    "=": "Write == to compare, and ~ between the response and the predictors.",
    "in": "Write x %in% c(1, 2).",
    "$": "Name the column alone, without its table.",
    "::": "Name the function alone, without its package.",
    "[": (
        "A formula cannot index with [ ]. Name the column alone. To leave rows out, use --where, "
        "or filter the table first."
    ),
    ")": "Something is missing before it, or it closes nothing.",
    "": "A name, a number or a closing parenthesis is missing.",
}
BACKTICKS = (
    "A name with spaces, symbols or a leading digit goes in backticks: `my column`. "
    "In a shell, which may eat those, write Q('my column')."
)


class Node(NamedTuple):
    """A piece of an expression.

    The leaves are a "number", "text", "constant" (TRUE), "dot", "column", or a bare "name" that
    has not been looked up yet. The others hold `parts`: a "group" in parentheses, a "prefix"
    (-x), a "call" with its keywords in `words`, and a "chain" (a + b - c) with its operators there.
    """

    kind: str
    text: str = ""
    parts: tuple["Node", ...] = ()
    words: tuple[str, ...] = ()


def parse(source: str) -> Node:
    parser = _Parser(source)
    tree = parser.expression(0, 0)
    parser.expect("")
    return tree


def label(node: Node) -> str:
    """The expression as R prints it.

    >>> label(parse("I( hp**2+`my x` / 1e5 )"))
    'I(hp^2 + `my x`/1e+05)'
    """
    parts = [label(part) for part in node.parts]
    match node.kind:
        case "column":
            plain = re.fullmatch(_NAME, node.text) and node.text not in _RESERVED
            return node.text if plain else _quoted(node.text, "`")
        case "text":
            return _quoted(node.text, '"')
        case "number":
            return number_text(float(node.text))
        case "call" | "group":
            keys = [f"{word} = " if word else "" for word in node.words]
            return f"{node.text}({', '.join(map(str.__add__, keys, parts))})"
        case "chain":
            joints = [word if word in _UNSPACED else f" {word} " for word in node.words]
            return parts[0] + "".join(map(str.__add__, joints, parts[1:]))
    return node.text + "".join(parts)


def columns_in(*nodes: Node) -> tuple[str, ...]:
    """The columns that these expressions read, each once."""
    return tuple(dict.fromkeys(_columns(nodes)))


def _columns(nodes: tuple[Node, ...]) -> Iterator[str]:
    for node in nodes:
        yield from [node.text] if node.kind == "column" else _columns(node.parts)


def _quoted(text: str, quote: str) -> str:
    escapes = {ord(_ESCAPES[letter]): "\\" + letter for letter in "\\nrt" + quote}
    return quote + text.translate(escapes) + quote


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), token[1:-1])


class _Parser:
    """Precedence climbing over a stack of tokens, the next one last."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = list(_TOKEN.finditer(source))[::-1]

    def peek(self, ahead: int = 0) -> str:
        token = self.tokens[-1 - ahead][0] if ahead < len(self.tokens) else ""
        return "^" if token == "**" else token

    def take(self) -> str:
        token = self.peek()
        del self.tokens[-1:]
        return token

    def expect(self, token: str) -> None:
        if self.peek() != token:
            self.refuse(_ADVICE.get(self.peek(), f"Join predictors with +. {BACKTICKS}"))
        self.take()

    def refuse(self, advice: str) -> NoReturn:
        place = "its end"
        if self.tokens:
            place = f"{self.peek()!r} (character {self.tokens[-1].start() + 1})"
        raise InputError(f"Cannot read {self.source!r} at {place}. {advice}")

    def rank(self) -> int:
        """How tightly the next token binds two operands; -1 if it does not."""
        return -1 if self.peek() in ("!", "sign") else _RANK.get(self.peek(), -1)

    def expression(self, loosest: int, depth: int) -> Node:
        if depth > _DEEPEST:
            self.refuse("It is nested too deeply.")
        tree = self.operand(depth + 1)
        while (rank := self.rank()) >= loosest:
            parts, words = [tree], list[str]()
            while self.rank() == rank:
                if words and self.peek() in _COMPARISONS:
                    self.refuse("Compare two things at a time: 1 < x & x < 5.")
                words.append(self.take())
                # 2^3^2 groups from the right, and the others from the left.
                parts.append(self.expression(rank if words[-1] == "^" else rank + 1, depth + 1))
            tree = Node("chain", "", tuple(parts), tuple(words))
        return tree

    def operand(self, depth: int) -> Node:
        kind = str(self.tokens[-1].lastgroup) if self.tokens else "symbol"
        if kind == "symbol" and self.peek() not in ("(", "!", "-", "+"):
            if self.peek() == "~":
                self.refuse("The response goes before the ~, as in y ~ x.")
            missing = "A name or a number is missing before it."
            self.refuse(missing if self.rank() >= 0 else _ADVICE.get(self.peek(), BACKTICKS))
        token = self.take()
        if token == "(":
            inner = self.expression(0, depth)
            self.expect(")")
            return Node("group", "", (inner,), ("",))
        if kind == "symbol":
            rank = _RANK["!" if token == "!" else "sign"]
            return Node("prefix", token, (self.expression(rank, depth),))
        if kind == "number":
            return Node(kind, token.removesuffix("L"))
        if kind in ("column", "text"):
            return Node(kind, _unquoted(token))
        if kind == "name" and self.peek() == "(":
            return self.call(token, depth)
        if token == ".":
            return Node("dot", token)
        return Node("constant" if token in _CONSTANTS else kind, token)

    def call(self, function: str, depth: int) -> Node:
        parts, words = list[Node](), list[str]()
        self.expect("(")
        while self.peek() != ")":
            if parts:
                self.expect(",")
            words.append("")
            if self.peek(1) == "=" and re.fullmatch(_NAME, self.peek()):
                words[-1] = self.take()
                self.take()
            parts.append(self.expression(0, depth))
        self.take()
        if function == "Q" and [part.kind for part in parts] == ["text"]:
            return Node("column", parts[0].text)
        return Node("call", function, tuple(parts), tuple(words))
