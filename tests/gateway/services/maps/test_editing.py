import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.contracts.errors import BadInput
from factdesk.contracts.maps.graph import edit_graph
from factdesk.contracts.maps.model import MapContent
from factdesk.contracts.maps.naming import checked_time, slug
from factdesk.contracts.maps.operations import GraphOperation as G
from factdesk.contracts.maps.operations import TimelineOperation as E
from factdesk.contracts.maps.operations import TreeOperation as T
from factdesk.contracts.maps.rebuilding import is_touched, items_of, rebuilt
from factdesk.contracts.maps.timeline import edit_timeline
from factdesk.contracts.maps.tree import edit_tree, path_to
from tests.gateway.services.maps.support import LAWS, assert_sound, relations, surveyed

BUILT = surveyed(LAWS, "zh")


def edited(*operations, atlas=MapContent()):  # noqa: B008
    results = []
    for operation in operations:
        if isinstance(operation, T):
            atlas, (result,) = edit_tree(atlas, [operation], {}, "Title")
        else:
            edit = edit_graph if isinstance(operation, G) else edit_timeline
            atlas, (result,) = edit(atlas, [operation], {})
        results.append(result.code or result.result)
    return atlas, results


def paths(atlas):
    return ["/".join(path_to(atlas.tree, branch)) for branch in atlas.tree.nodes]


def test_ids_keep_chinese_and_tell_signs_apart():
    assert slug("视觉 Transformer（ViT）") == "视觉-transformer-vit"
    labels = ["C", "C++", "C#", "A*", "A", "？", "！", "a.b", "a/b", "长" * 80, "长" * 81]
    atlas, _ = edited(*(G("add_node", label=label) for label in labels))
    assert [node.label for node in atlas.graph.nodes] == labels
    assert [node.id for node in atlas.graph.nodes][:3] == ["c", "c-plus-plus", "c-sharp"]
    assert_sound(atlas)


@pytest.mark.parametrize(
    ("given_", "time"),
    [
        (2017, "2017"),
        ("2020-06", "2020-06"),
        ("2021/12", "2021-12"),
        ("2023年9月", "2023-09"),
        ("二〇二三年十月二十一日", "2023-10-21"),
        ("6 May 2024", "2024-05-06"),
    ],
)
def test_times_are_read(given_, time):
    assert checked_time(given_) == time


@pytest.mark.parametrize("time", [None, "", "soon", "2020-13", "2023年2月30日", "17"])
def test_an_event_needs_a_time(time):
    with pytest.raises(BadInput, match="needs a time"):
        checked_time(time)


def test_the_timeline_stays_sorted():
    atlas, _ = edited(
        E("add", label="c", time="2021/12"),
        E("add", label="b", time="2021年9月"),
        E("add", label="a", time=2022),
        E("update", event="a", time=2017),
    )
    assert [event.label for event in atlas.timeline.events] == ["a", "b", "c"]


def test_a_missing_end_is_a_placeholder_and_a_node_takes_its_edges_along():
    atlas, results = edited(
        G("add_node", label="ViT", kind="gadget"),
        G("add_edge", from_node="vit", to_node="CNN", kind="contrasts"),
        G("add_edge", from_node="ViT", to_node="CNN", kind="loves"),
    )
    assert [(n.kind, n.placeholder) for n in atlas.graph.nodes] == [
        ("concept", False),
        ("concept", True),
    ]
    assert results[2] == "bad_kind"
    assert edited(G("delete_node", node="CNN"), atlas=atlas)[0].graph.edges == ()


@pytest.mark.parametrize(
    ("add", "named"),
    [
        (G, {"op": "add_node", "label": "ViT"}),
        (G, {"op": "add_edge", "from_node": "ViT", "to_node": "CNN", "kind": "uses"}),
        (T, {"op": "add_path", "path": ("Vision", "ViT")}),
        (E, {"op": "add", "label": "ViT", "time": 2020}),
    ],
)
def test_adding_what_is_there_fills_it_in_and_overwrites_nothing(add, named):
    atlas, _ = edited(add(**named), add(**named, description="Patches."))
    again = (add(**named, description=words) for words in ("Patches.", "", "Other words."))
    assert edited(*again, atlas=atlas) == (atlas, ["unchanged", "unchanged", "taken"])


def test_paths_with_different_roots_get_a_common_one():
    atlas, results = edited(
        T("add_path", path=("Vision", "ViT")),
        T("add_path", path=("Language", "BERT")),
        T("move", node="Title", parent="ViT"),
        T("move", node="Vision", parent="ViT"),
        T("move", node="BERT", parent="ViT"),
    )
    assert results == ["added", "added", "root", "cycle", "moved"]
    assert paths(atlas)[2:] == ["Title/Vision/ViT", "Title/Vision/ViT/BERT", "Title/Language"]


def test_hand_edits_survive_a_rebuild_and_the_rest_is_renewed():
    atlas, results = edited(
        G("update_node", node="渡运船舶", label="渡船"),
        G("delete_node", node="宪法"),
        G("delete_edge", from_node="渡运法（2021）", to_node="码头法（2010）"),
        G("add_edge", from_node="渡口管理条例", to_node="桥", kind="contrasts"),
        E("delete", event="《码头法》通过"),
        T("delete", node="码头法（2010）"),
        atlas=BUILT,
    )
    assert set(results) == {"updated", "deleted", "added"}
    assert rebuilt(atlas, BUILT) == atlas
    later = rebuilt(atlas, surveyed({name: LAWS[name] for name in ("new.md", "quay.md")}, "zh"))
    assert {("渡口管理条例", "contrasts", "桥"), ("渡运法（2021）", "界定", "渡船")} < relations(
        later
    )
    assert not {"宪法", "渡运法（2003）"} & {node.label for node in later.graph.nodes}


def test_a_deleted_item_that_is_added_and_deleted_again_stays_deleted():
    gone = G("delete_node", node="宪法")
    atlas, _ = edited(gone, G("add_node", label="宪法"), gone, atlas=BUILT)
    assert "宪法" not in {node.label for node in rebuilt(atlas, BUILT).graph.nodes}


def _names(items):
    return st.sampled_from(["a", "A", "b", "C++", "Title", *(item.id for item in items)])


NODE, BRANCH, EVENT = map(_names, (BUILT.graph.nodes, BUILT.tree.nodes, BUILT.timeline.events))
OPERATIONS = st.one_of(
    st.builds(G, st.sampled_from(["add_node", "update_node", "delete_node"]), NODE, label=NODE),
    st.builds(
        G,
        st.sampled_from(["add_edge", "update_edge", "delete_edge"]),
        from_node=NODE,
        to_node=NODE,
        kind=st.sampled_from(["uses", "depends_on"]),
    ),
    st.builds(
        T, st.sampled_from(["add", "update", "move", "delete"]), BRANCH, parent=BRANCH, label=BRANCH
    ),
    st.builds(T, st.just("add_path"), path=st.tuples(BRANCH, BRANCH)),
    st.builds(
        E, st.sampled_from(["add", "update", "delete"]), EVENT, EVENT, st.integers(2000, 2003)
    ),
)
OTHER = surveyed({"new.md": LAWS["new.md"]}, "zh")


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(OPERATIONS, max_size=14), st.sampled_from([MapContent(), BUILT]))
def test_no_edits_and_no_rebuild_break_a_map_or_lose_an_edit(operations, atlas):
    for operation in operations:
        before, (atlas, (result,)) = atlas, edited(operation, atlas=atlas)
        assert_sound(atlas)
        assert result in ("added", "updated", "moved", "deleted") or atlas == before
    for fresh in (BUILT, OTHER, MapContent()):
        assert_sound(again := rebuilt(atlas, fresh))
        now = {(type(item), item.id): item for item in items_of(again)}
        for item in filter(is_touched, items_of(atlas)):
            for name in set(item.edited) - {"parent"}:
                assert getattr(now[type(item), item.id], name) == getattr(item, name)
        if before_ids := {(type(item), item.id) for item in items_of(atlas)}:
            assert fresh != MapContent() or set(now) <= before_ids
