"""Editing the tree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.maps.items import (
    Grounds,
    Items,
    by_hand,
    checked_label,
    checked_list,
    common_fields,
    outcomes,
    shown,
)
from factdesk.contracts.maps.model import MAX_DEPTH, MAX_NODES, Branch, MapContent, Tree
from factdesk.contracts.maps.naming import plain, slug
from factdesk.contracts.maps.operations import Outcome, TreeOperation

# The id of a built tree's root, and of the one put above roots that differ. No slug has a "_".
ROOT = "_root"


def edit_tree(
    atlas: MapContent, operations: Sequence[TreeOperation], grounds: Grounds, title: str
) -> tuple[MapContent, tuple[Outcome, ...]]:
    """`title` is the label of a common root, should one be needed."""
    editor = _Editor(atlas, grounds, title)
    results = outcomes(operations, lambda operation: getattr(editor, operation.op)(operation))
    removed = replace(atlas.removed, branches=tuple(editor.nodes.removed))
    return replace(atlas, tree=ordered(editor.nodes.by_id.values()), removed=removed), results


def ordered(branches: Iterable[Branch]) -> Tree:
    """Depth first. What does not hang on a root is left out."""
    children: defaultdict[str | None, list[Branch]] = defaultdict(list)
    for branch in branches:
        children[branch.parent].append(branch)
    listed, waiting = [], children[None][::-1]
    while waiting:
        listed.append(branch := waiting.pop())
        waiting += children[branch.id][::-1]
    return Tree(tuple(listed))


def path_to(tree: Tree, branch: Branch) -> list[str]:
    by_id, path = {each.id: each for each in tree.nodes}, [branch]
    while path[-1].parent is not None:
        path.append(by_id[path[-1].parent])
    return [each.label for each in reversed(path)]


class _Editor:
    def __init__(self, atlas: MapContent, grounds: Grounds, title: str) -> None:
        self.nodes = Items("tree node", atlas.tree.nodes, atlas.removed.branches, MAX_NODES)
        self._grounds, self._title = grounds, title
        self._children: defaultdict[str | None, dict[str, None]] = defaultdict(dict)
        for branch in atlas.tree.nodes:
            self._children[branch.parent][branch.id] = None

    def add(self, operation: TreeOperation) -> Outcome:
        label = checked_label(operation.label or operation.node)
        parent = self.nodes.find(operation.parent) if operation.parent else self._root()
        return self._grow(operation, parent, [label])

    def add_path(self, operation: TreeOperation) -> Outcome:
        if not operation.path:
            raise BadInput("give a path: a list of labels, from the root down")
        path, root = [checked_label(label) for label in operation.path], self._root()
        if operation.parent:
            return self._grow(operation, self.nodes.find(operation.parent), path)
        if root is None or plain(root.label) == plain(path[0]):
            return self._grow(operation, None, path)
        if root.id == ROOT or plain(root.label) == plain(self._title):
            return self._grow(operation, root, path)
        return self._join(operation, root, path)

    def update(self, operation: TreeOperation) -> Outcome:
        branch, fields = self._named(operation), self._fields(operation)
        if not operation.node and not operation.path:
            del fields["label"]
        self._require_unique(branch, branch.parent, fields.get("label", branch.label))
        result = self.nodes.update(branch, fields)
        return Outcome(operation.op, result, branch.id, self._said(branch.id))

    def move(self, operation: TreeOperation) -> Outcome:
        branch, parent = self._named(operation), self.nodes.find(operation.parent)
        if branch.parent is None:
            raise BadInput("the root cannot be moved", code="root")
        if branch.id in self._line(parent.id):
            raise BadInput("a node cannot be moved under itself", code="cycle")
        if branch.parent == parent.id:
            return Outcome(operation.op, "unchanged", branch.id, self._said(branch.id))
        self._require_unique(branch, parent.id, branch.label)
        _require_depth(len(self._line(parent.id)) + len(self._levels(branch.id)))
        self._hang(by_hand(branch, {"parent": parent.id}))
        return Outcome(operation.op, "moved", branch.id, self._said(branch.id))

    def delete(self, operation: TreeOperation) -> Outcome:
        branch = self._named(operation)
        detail, ids = self._said(branch.id), [i for level in self._levels(branch.id) for i in level]
        for id_ in ids:
            gone = self.nodes.by_id[id_]
            self.nodes.delete(gone)
            del self._children[gone.parent][id_]
        return Outcome(operation.op, "deleted", branch.id, detail, removed=tuple(ids[1:]))

    def _join(self, operation: TreeOperation, root: Branch, path: list[str]) -> Outcome:
        """Puts a common root above the present one and the path's."""
        self._fields(operation)
        self.nodes.require_room(len(path) + 1)
        _require_depth(1 + max(len(path), len(self._levels(root.id))))
        common = self._hang(Branch(id=self.nodes.new_id(ROOT), label=self._title))
        self._hang(by_hand(root, {"parent": common.id}))
        is_titled = plain(path[0]) == plain(self._title)
        grown = self._grow(operation, None if is_titled else common, path)
        return replace(grown, created=(common.id, *grown.created))

    def _grow(self, operation: TreeOperation, under: Branch | None, path: list[str]) -> Outcome:
        fields = self._fields(operation)
        fields.pop("label", None)
        at, missing = self._follow(under.id if under else None, path)
        if at and not missing:
            result = self.nodes.fill(self.nodes.by_id[at], fields)
            return Outcome(operation.op, result, at, self._said(at))
        self.nodes.require_room(len(missing))
        _require_depth(len(self._line(at)) + len(missing))
        made = []
        for label in missing:
            branch = Branch(id=self.nodes.new_id(slug(label)))
            made.append(at := self._hang(by_hand(branch, {"label": label, "parent": at})).id)
        self.nodes.update(self.nodes.by_id[made[-1]], fields)
        said = self._said(made[-1])
        return Outcome(operation.op, "added", made[-1], said, created=tuple(made[:-1]))

    def _follow(self, at: str | None, path: Sequence[str]) -> tuple[str | None, Sequence[str]]:
        """How far the path exists, and what is left of it."""
        for step, label in enumerate(path):
            child = next((each for each in self.nodes.labelled(label) if each.parent == at), None)
            if child is None:
                return at, path[step:]
            at = child.id
        return at, ()

    def _named(self, operation: TreeOperation) -> Branch:
        if operation.node or not operation.path:
            return self.nodes.find(operation.node or operation.label)
        for start in (None, *self._children[None]):  # with or without the root's label
            at, missing = self._follow(start, operation.path)
            if at and not missing:
                return self.nodes.by_id[at]
        raise NotFound(f"there is no path {shown(' › '.join(operation.path))}")

    def _fields(self, operation: TreeOperation) -> dict[str, Any]:
        fields = common_fields(operation, self._grounds)
        if operation.examples is not None:
            fields["examples"] = checked_list(operation.examples, "examples")
        return fields

    def _require_unique(self, branch: Branch, parent: str | None, label: str) -> None:
        if (parent, plain(label)) == (branch.parent, plain(branch.label)):
            return
        if any(each.parent == parent for each in self.nodes.labelled(label)):
            raise BadInput(f"there is a node called {shown(label)} there already", code="taken")

    def _hang(self, branch: Branch) -> Branch:
        if old := self.nodes.by_id.get(branch.id):
            del self._children[old.parent][old.id]
        self._children[branch.parent][branch.id] = None
        return self.nodes.put(branch)

    def _root(self) -> Branch | None:
        return next((self.nodes.by_id[id_] for id_ in self._children[None]), None)

    def _line(self, id_: str | None) -> list[str]:
        """From it up to the root."""
        line = []
        while id_ is not None:
            line.append(id_)
            id_ = self.nodes.by_id[id_].parent
        return line

    def _levels(self, id_: str) -> list[list[str]]:
        levels = [[id_]]
        while below := [child for each in levels[-1] for child in self._children[each]]:
            levels.append(below)
        return levels

    def _said(self, id_: str) -> str:
        return " › ".join(self.nodes.by_id[each].label for each in reversed(self._line(id_)))


def _require_depth(levels: int) -> None:
    if levels > MAX_DEPTH:
        raise BadInput(f"a tree may be at most {MAX_DEPTH} levels deep", code="too_deep")
