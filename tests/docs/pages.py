"""The manual as data: its examples, numbered steps, tables and words of code."""

import re
from collections import Counter
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}
_TREES = {
    name: SyntaxTreeNode(MarkdownIt().enable("table").parse(text)) for name, text in TEXTS.items()
}


def nodes(page, *types):
    return [node for node in _TREES[page].walk() if node.type in types]


def _blocks():
    counts = Counter()
    for page in PAGES:
        for node in nodes(page, "fence", "code_block"):
            counts[kind := f"{page} {node.info or 'text'}"] += 1
            yield f"{kind} {counts[kind]}", node.content


BLOCKS = dict(_blocks())  # "runs.md sh 2" is that page's second shell example
CLAIMED = set()


def tries(**blocks):
    """Give a test the text of these blocks, as arguments, and count them as tested."""
    CLAIMED.update(blocks.values())
    texts = [BLOCKS.get(name) for name in blocks.values()]
    return pytest.mark.parametrize(list(blocks), [texts], ids=[", ".join(blocks.values())])


def commands(block):
    """Return a shell example's lines, without their comments."""
    return [line.partition(" #")[0].strip() for line in block.splitlines()]


def comments(block):
    return [line.partition(" #")[2].strip() for line in block.splitlines()]


def spans(text):
    """Return what stands in backquotes, outside the examples."""
    return re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))


def steps(page):
    """Return the `surefoot` commands of a guide's numbered steps, in order."""
    guide = nodes(page, "ordered_list")[0]
    code = (node.content for node in guide.walk() if node.type == "code_inline")
    return [each for each in code if each.startswith("surefoot ")]


def tables(page):
    """Return each table as a list of rows of cells. The header is the first row."""
    return [
        [[cell.children[0].content for cell in row] for part in table for row in part]
        for table in nodes(page, "table")
    ]


def table(page, holding):
    """Return the rows, under the header, of the first table whose first column has this text."""
    return next(rows[1:] for rows in tables(page) if any(holding in row[0] for row in rows))


def names(page, holding):
    """Return the names in the first column of that table."""
    return [name for row in table(page, holding) for name in spans(row[0])]
