"""Which blocks a page's truth calls content, and how much each one matters to the page's score."""

from collections import defaultdict

import numpy as np

from streamdown.article.page import Page
from training.corpus import TOKEN, Truth

_SEED = 3
_MOST_PLACES = 12


def label(truth: Truth, page: Page, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each block, the share of it that is content, and its weight: 0 if nothing is known."""
    if "text" in truth:
        return _from_text(truth["text"], texts)
    if "with" in truth:
        return _from_snippets(truth, page, texts)
    return np.zeros(len(texts)), np.zeros(len(texts))


def _from_text(text: str, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    blocks = [TOKEN.findall(block.lower()) for block in texts]
    lines = [TOKEN.findall(line.lower()) for line in text.splitlines()]
    ours = [word for block in blocks for word in block]
    right = [word for line in lines for word in line]
    sizes = np.array([len(block) for block in blocks])
    starts = np.concatenate([[0], np.cumsum(sizes)])
    matched, claimed = _tile(ours, right, starts)
    _match_short_blocks(blocks, starts, lines, matched, claimed)
    running = np.concatenate([[0], np.cumsum(matched)])
    shares = (running[starts[1:]] - running[starts[:-1]]) / np.maximum(sizes, 1)
    # Truth that is not in the page came from a script or was reworded, so the rest is in doubt.
    trust = claimed.mean() ** 2 if right else 0
    weights = trust * np.minimum(sizes + 1, 200) / (len(right) + 150)
    return np.clip(2 * shares - 0.5, 0, 1), weights * (sizes > 0)


def _tile(ours: list[str], right: list[str], starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair off common runs of words, longest first, so that a repeated line counts only once."""
    places = defaultdict(list)
    for j in range(len(right) - _SEED + 1):
        places[tuple(right[j : j + _SEED])].append(j)
    runs = []
    for i in range(len(ours) - _SEED + 1):
        for j in places.get(tuple(ours[i : i + _SEED]), ())[:_MOST_PLACES]:
            if i and j and ours[i - 1] == right[j - 1]:
                continue
            n = _SEED
            while i + n < len(ours) and j + n < len(right) and ours[i + n] == right[j + n]:
                n += 1
            runs.append((-n, i, j))
    matched, claimed = np.zeros(len(ours), bool), np.zeros(len(right), bool)
    edges = set(starts.tolist())
    for negated, i, j in sorted(runs):
        n = -negated
        if n > _SEED + 1 or i in edges or i + n in edges:
            free = ~matched[i : i + n] & ~claimed[j : j + n]
            if free.sum() >= _SEED:
                matched[i : i + n] |= free
                claimed[j : j + n] |= free
    return matched, claimed


def _match_short_blocks(
    blocks: list[list[str]],
    starts: np.ndarray,
    lines: list[list[str]],
    matched: np.ndarray,
    claimed: np.ndarray,
) -> None:
    """Pair lines too short to tile with equal blocks, those nearest to other content first."""
    free_lines = defaultdict(list)
    j = 0
    for line in lines:
        if line and not claimed[j : j + len(line)].any():
            free_lines[tuple(line)].append(j)
        j += len(line)
    content = np.flatnonzero(matched)
    candidates = [
        (np.abs(content - start).min(initial=len(matched)), start, tuple(block))
        for block, start in zip(blocks, starts, strict=False)
        if tuple(block) in free_lines and not matched[start]
    ]
    for _, start, words in sorted(candidates):
        if free_lines[words]:
            j = free_lines[words].pop()
            matched[start : start + len(words)] = claimed[j : j + len(words)] = True


def _from_snippets(truth: Truth, page: Page, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Blocks that hold a snippet are known, and so are paragraphs like those between them."""
    shares, weights = np.zeros(len(texts)), np.zeros(len(texts))
    paths = [page.nodes[block.holder].path for block in page.blocks]

    def holding(snippet: str) -> list[int]:
        spaced = " ".join(snippet.split())
        return [i for i, text in enumerate(texts) if spaced in text]

    wanted = [found[0] for found in map(holding, truth["with"]) if len(found) == 1]
    if wanted:
        wanted_paths = {paths[i] for i in wanted}
        between = [i for i in range(min(wanted), max(wanted)) if paths[i] in wanted_paths]
        sizes = np.array([min(len(texts[i]), 1000) for i in between])
        shares[between], weights[between] = 1, 0.3 * sizes / (sizes.sum() + 1000)
    for found in map(holding, truth["without"]):
        shares[found], weights[found] = 0, 0.06 / max(len(found), 1)
    shares[wanted], weights[wanted] = 1, 0.06
    return shares, weights
