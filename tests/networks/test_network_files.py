"""BIF, Hugin, XMLBIF and XDSL files, beside pyAgrum and pgmpy as independent readers and writers."""

import gzip
import re
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from awkward import awkward_table
from hypothesis import given, settings
from hypothesis import strategies as st

from augbayes import TAN, AugbayesError, learn_network, read_network

pytestmark = pytest.mark.filterwarnings("ignore::augbayes.AugbayesWarning")
BIF = """network n {
}
variable a {
  type discrete [ 2 ] { x, y };
}
variable b {
  type discrete [ 2 ] { u, v };
}
probability ( a ) {
  table 0.4, 0.6;
}
probability ( b | a ) {
  (x) 0.9, 0.1;
  (y) 0.2, 0.8;
}
"""
HUGIN = """% A comment
net { node_size = (80 40); }
node a { label = "50% {or; so}"; states = ("x" "y"); }
discrete node b
{
  states = (u v);
}
potential (a |) { data = (0.4 0.6); }
potential (b | a)
{
  data = ((0.9 0.1)  % a=x
          (2e-1 .8));
}
"""
XMLBIF = """<?xml version="1.0"?>
<!DOCTYPE BIF [ <!ELEMENT BIF (NETWORK)*> ]>
<BIF VERSION="0.3"><NETWORK><NAME>n</NAME>
<VARIABLE TYPE="nature"><NAME>a</NAME><OUTCOME>x</OUTCOME><OUTCOME>y</OUTCOME></VARIABLE>
<VARIABLE TYPE="nature"><NAME>b</NAME><OUTCOME>u</OUTCOME><OUTCOME>v</OUTCOME></VARIABLE>
<DEFINITION><FOR>a</FOR><TABLE>0.4 0.6</TABLE></DEFINITION>
<DEFINITION><FOR>b</FOR><GIVEN>a</GIVEN><TABLE>0.9 0.1 0.2 0.8</TABLE></DEFINITION>
</NETWORK></BIF>
"""
XDSL = """<smile version="1.0" id="n"><nodes>
<cpt id="a"><state id="x"/><state id="y"/><probabilities>0.4 0.6</probabilities></cpt>
<cpt id="b"><state id="u"/><state id="v"/><parents>a</parents>
<probabilities>0.9 0.1 0.2 0.8</probabilities></cpt>
</nodes></smile>
"""
TEXTS = {"bif": BIF, "net": HUGIN, "xml": XMLBIF, "xdsl": XDSL}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("networks")


@pytest.fixture(scope="module")
def read(folder):
    def read_text(text, ending="bif", encoding="utf-8"):
        (path := folder / f"n.{ending}").write_bytes(text.encode(encoding))
        return read_network(path)

    return read_text


@pytest.fixture(scope="module")
def pyagrum():
    return pytest.importorskip("pyagrum")


def assert_same_tables(ours, theirs, tolerance):
    assert set(ours.nodes) == set(theirs.names())
    for node in ours.nodes:
        table, other = ours.table(node), theirs.cpt(node)
        parents = [name for name in table.index.names if name]
        assert set(other.names) == {node, *parents}
        assert tuple(table.columns) == theirs.variable(node).labels()
        for row, cells in zip(product(*(ours.levels[v] for v in parents)), table.to_numpy(), strict=True):
            np.testing.assert_allclose(cells, other[dict(zip(parents, row, strict=True))], atol=tolerance)


@pytest.mark.parametrize(
    ("ending", "text"),
    [
        *TEXTS.items(),
        ("bif", XMLBIF),
        ("bif", BIF.replace("}\n", "} \n")),
        ("bif", BIF.replace("}\n", "} // variable c { \n").replace(";", "; /* } ;\n */")),
        ("bif", BIF.replace("network n", "network two_variables")),
        ("bif", BIF.replace("(y)", "default")),
        ("bif", BIF.replace("(x) 0.9, 0.1;", "default 0.9, 0.1;")),
        ("bif", re.sub(r"\b([abnxyuv])\b", r'"\1"', BIF).replace(",", "").replace("|", "")),
        ("bif", BIF.replace("(x) 0.9, 0.1;\n  (y) 0.2, 0.8;", "table 0.9 0.2 0.1 0.8;")),
        ("bif", BIF.replace("{\n", '{ property url = http://a.b/c ; property "at = (1; 2)" ;\n')),
        ("bif", "\ufeff" + re.sub(r"\s*([][{}();,|])\s*", r"\1", BIF)),
        ("bif", BIF[BIF.index("prob") :] + BIF[: BIF.index("prob")]),
        ("net", HUGIN.replace("\n", "\r")),
    ],
)
def test_each_valid_spelling_is_read(read, ending, text):
    net = read(text, ending)
    assert (net.arcs, net.levels) == ([("a", "b")], {"a": ["x", "y"], "b": ["u", "v"]})
    assert net.table("a").to_numpy().tolist() == [[0.4, 0.6]]
    assert net.table("b").to_numpy().tolist() == [[0.9, 0.1], [0.2, 0.8]]


@pytest.mark.parametrize("name", ["A", "defaulted", "table1", "M. Work", '"a, (b) | c"', "雨", "property"])
def test_any_name_is_read(read, name):
    net = read(re.sub(r"\b[bx]\b", name, BIF))
    assert net.levels == {"a": [name.strip('"'), "y"], name.strip('"'): ["u", "v"]}
    assert net.table(name.strip('"')).iloc[0].tolist() == [0.9, 0.1]


def test_old_encodings_and_packed_files(read, folder):
    assert read(HUGIN.replace('"x"', '"blå"'), "net", "latin-1").levels["a"] == ["blå", "y"]
    (packed := folder / "n.net.gz").write_bytes(gzip.compress(HUGIN.encode()))
    assert read_network(packed).arcs == [("a", "b")]
    packed.write_bytes(packed.read_bytes()[:-30])
    with pytest.raises(AugbayesError, match=r"n\.net\.gz"):
        read_network(packed)


@pytest.mark.parametrize(
    ("ending", "old", "new", "message"),
    [
        ("bif", "(y)", "(z)", "14: 'a' has no level 'z'"),
        ("bif", "(y)", "(x)", "14: .* given twice"),
        ("bif", "  (y) 0.2, 0.8;\n", "", r"12: .* lacks the row \('y'\)"),
        ("bif", "0.8;\n}\n", "0.8;\n}\nprobability ( a ) { table 1, 0; }", "16: .* already, at line 9"),
        ("bif", "0.8", "0.7", "14: .* add up to 0.9"),
        ("bif", "0.8", "O.8", "14: 'O.8' is not a number"),
        ("bif", "0.2, 0.8", "-0.2, 1.2", "14: .* between 0 and 1"),
        ("bif", "0.2, 0.8", "nan, nan", "14: .* between 0 and 1"),
        ("bif", "0.1;", "0.1", "13: .* end the row with ';'"),
        ("bif", "| a", "| c", "12: There is no node 'c'"),
        ("bif", "u, v", "u, v, w", "7: .* 2 levels"),
        ("bif", "u, v", "u, u", "6: .* List each once"),
        ("bif", "variable b", "variable a", "6: .* taken"),
        ("bif", "( a ) {\n  table", "( a | b ) {\n  default", "12: .* cycle"),
        ("bif", "probability ( a ) {\n  table 0.4, 0.6;\n}", "", "3: 'a' has no table"),
        ("net", " .8", "", "11: The count of probabilities is 3. Give 4"),
        ("net", "discrete node", "continuous node", "4: .* discrete nodes"),
        ("net", '"y"', '"y', "3: .* quote"),
        ("xml", "<GIVEN>a", "<GIVEN>c", "7: There is no node 'c'"),
        ("xml", "<FOR>a</FOR>", "<FOR>a", "6: .* mismatched tag"),
        ("xml", '"nature"><NAME>b', '"utility"><NAME>b', "5: .* 'utility'"),
        ("xml", "<!ELEMENT BIF (NETWORK)*>", '<!ENTITY e "e">', "2: .* entity"),
        ("xdsl", "</nodes>", '<noisymax id="c"/></nodes>', "5: .* 'noisymax'"),
    ],
)
def test_an_error_names_the_line(read, ending, old, new, message):
    with pytest.raises(AugbayesError, match=rf"n\.{ending}, line {message}"):
        read(TEXTS[ending].replace(old, new), ending)


def test_a_huge_default_table_is_refused_before_it_is_made(read):
    names = [f"n{at}" for at in range(40)]
    nodes = "".join(f"variable {name} {{ type discrete [2] {{x, y}}; }}" for name in names)
    with pytest.raises(AugbayesError, match="limit"):
        read(f"{nodes} probability ({' '.join(names)}) {{ default 0.5 0.5; }}")


def test_in_genie_s_tables_the_last_parent_runs_fastest(read):
    both = '<deterministic id="c"><state id="no"/><state id="yes"/><parents>a b</parents>'
    both += "<resultingstates>no yes no no</resultingstates></deterministic></nodes>"
    table = read(XDSL.replace("</nodes>", both), "xdsl").table("c")
    assert table.index[table["yes"] == 1].tolist() == [("x", "v")]


@settings(max_examples=6)
@given(st.integers(1, 10**6), st.sampled_from(list(permutations("abcd"))))
def test_random_networks_pass_to_and_from_pyagrum(pyagrum, folder, seed, names):
    pyagrum.initRandom(seed)
    theirs = pyagrum.fastBN("{0}[2]->{3}[3]<-{1}[4];{2}[3]->{3};{2}->{0}".format(*names))
    for ending in ("bif", "net", "bifxml", "xdsl"):
        pyagrum.saveBN(theirs, str(path := folder / f"theirs.{ending}"))
        assert_same_tables(ours := read_network(path), theirs, 1e-5)
    for ending in ("bif", "net", "bifxml"):
        ours.export(path := folder / f"ours.{ending}")
        assert_same_tables(ours, pyagrum.loadBN(str(path)), 1e-6)
        assert all(read_network(path).table(node).equals(ours.table(node)) for node in names)


@pytest.mark.parametrize("ending", ["bif", "net", "bifxml"])
def test_awkward_names_are_written_as_the_table_says(pyagrum, folder, ending):
    mapping = TAN().fit(*awkward_table()).export(path := folder / f"awkward.{ending}")
    ours = read_network(path)
    for node, own in mapping.groupby("node"):
        assert ours.levels[node][: len(own)] == own.state.tolist()
    assert_same_tables(ours, pyagrum.loadBN(str(path)), 1e-6)


def test_names_that_are_not_latin(run_cli, tmp_path):
    frame = pd.DataFrame({"雨": ["是", "否"] * 10, "дождь": ["да", "нет"] * 10})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    assert run_cli("learn", tmp_path / "rows.csv", "-o", tmp_path / "n.bif").exit_code == 0
    names = pd.read_csv(tmp_path / "n.bif.names.csv").set_index("level")
    found = read_network(tmp_path / "n.bif").query(names.node["да"], {names.node["是"]: names.state["是"]})
    assert found[names.state["да"]] > 0.9
    learn_network(frame).export(tmp_path / "n.xml")
    assert read_network(tmp_path / "n.xml").query("дождь", {"雨": "是"})["да"] > 0.9


PIECES = [*'{}()[]<>;,|"=%/*\\\n\0 .-01é', "", "a", "table", "default", "1e999", "//", "/*", "&", "node"]


@settings(max_examples=150)
@pytest.mark.parametrize("ending", TEXTS)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), st.sampled_from(PIECES)), max_size=3))
def test_a_damaged_file_gives_a_sound_network_or_a_short_error(read, ending, damage):
    text = TEXTS[ending]
    for start, length, piece in damage:
        start %= len(text)
        text = text[:start] + piece + text[start + length :]
    try:
        net = read(text, ending)
    except AugbayesError as error:
        assert re.fullmatch(r".*n\.\w+(, line \d+: .{10,200}|: No node .*)", str(error))
    else:
        assert all(np.allclose(net.table(node).sum(axis=1), 1) for node in net.nodes)


@pytest.mark.parametrize("ending", ["bif", "rds"])
def test_a_saved_network_knows_whole_numbers_that_gaps_made_floats(tmp_path, ending):
    frame = pd.DataFrame({"a": [0, 1] * 10 + [None, 0], "b": ["u", "v"] * 10 + ["v", None]})
    frame.to_csv(rows := tmp_path / "rows.csv", index=False)
    (net := learn_network(rows)).export(path := tmp_path / f"n.{ending}")
    assert np.allclose((saved := read_network(path)).log_likelihood(rows), net.log_likelihood(rows))
    assert saved.impute(rows).b.iloc[-1] == "u"
    assert saved.fit(rows).levels["a"] == ["0", "1"]


def test_impute_suggests_no_option_that_it_lacks(read, tmp_path):
    (rows := tmp_path / "rows.csv").write_text("a,c\nx,u\ny,v\n")
    with pytest.raises(AugbayesError, match=r"lacks the column 'b'.*may be empty\)\.$"):
        read(BIF, "bif").impute(rows)


def test_a_sample_of_no_rows_has_the_columns(read):
    assert read(BIF, "bif").sample(0).shape == (0, 2)


def test_a_network_with_bins_fills_in_a_csv_file(run_cli, tmp_path):
    frame = pd.DataFrame({"x": [*np.arange(40) + 0.5, None], "b": ["u"] * 20 + ["v"] * 21})
    frame.to_csv(rows := tmp_path / "rows.csv", index=False)
    learn_network(frame, bins=2).export(path := tmp_path / "n.bif")
    assert run_cli("impute", path, rows, "-o", tmp_path / "filled.csv").exit_code == 0
    assert pd.read_csv(tmp_path / "filled.csv").x.iloc[-1] == 29.5


@pytest.mark.parametrize("ending", ["bif", "net"])
def test_a_file_that_changed_names_and_levels_still_knows_its_table(tmp_path, ending):
    health = ["very good"] * 20 + ["so so"] * 12
    frame = pd.DataFrame({"health": health, "stay (days)": ["<5 days"] * 20 + ["5+ days"] * 11 + [None]})
    (net := learn_network(frame)).export(path := tmp_path / f"n.{ending}")
    saved = read_network(path)
    assert saved.impute(frame)["stay (days)"].iloc[-1] == "5+ days"
    assert np.allclose(saved.log_likelihood(frame), net.log_likelihood(frame))
    assert saved.fit(frame).levels == saved.levels


def test_a_level_that_only_looks_like_one_of_a_file_is_unknown(read):
    assert read(BIF, "bif").log_likelihood(pd.DataFrame({"a": ["x*"], "b": ["u"]})).item() == -np.inf


def test_export_converts_a_network_file(run_cli, tmp_path):
    (path := tmp_path / "n.bif").write_text(BIF)
    assert run_cli("export", path, "-o", tmp_path / "n.rds").exit_code == 0
    assert read_network(tmp_path / "n.rds").table("b").to_numpy().tolist() == [[0.9, 0.1], [0.2, 0.8]]
