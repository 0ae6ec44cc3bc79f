"""A message that names a flag also names its keyword, but only in Python."""

import pytest

from augbayes import TAN, AugbayesError, AugbayesWarning, compare, load_dataset, read_table, significance


def test_a_notice_names_the_keyword_and_points_at_the_caller(tmp_path):
    (path := tmp_path / "rows.data").write_text("ward,dose\na,1\nb,2\n")
    with pytest.warns(AugbayesWarning, match=r"\(In Python, --no-header is header=False\.\)$") as caught:
        read_table(path)
    assert [each.filename for each in caught] == [__file__]


def test_an_error_names_the_keyword_only_in_python(tmp_path, run_cli):
    (path := tmp_path / "folds.csv").write_text("a_loss,b_loss\n0.3,0.2\n0.4,0.1\n0.2,0.25\n")
    with pytest.raises(AugbayesError, match=r"\(In Python, --metric is metric=\.\)$"):
        significance(read_table(path))
    assert run_cli("significance", path).stderr.endswith("with --metric.\n")


@pytest.fixture
def folder(tmp_path):
    X, y = load_dataset("vote")
    X.assign(id=[f"p{row}" for row in range(len(X))], party=y, one="a").to_csv(
        tmp_path / "a.csv", index=False
    )
    return tmp_path


@pytest.mark.parametrize("use", [TAN().fit, compare])
def test_a_folder_s_notice_names_the_model_s_setting(folder, use):
    with pytest.warns(AugbayesWarning) as caught:
        use(folder, "party")
    [notice] = [str(each.message) for each in caught if "identifier" in str(each.message)]
    assert notice.endswith("(In Python, --categorical is the model's categorical=.)")
    assert {each.filename for each in caught} == {__file__}
    assert "id" in TAN(categorical=["id"]).fit(folder, "party").feature_names_in_


def test_a_folder_s_error_says_what_to_do_where_there_is_no_keyword(folder):
    with pytest.raises(AugbayesError, match=r"--target is y=\.\)$"):
        TAN().fit(folder, "one")
    (folder / "a.csv").write_text("a,a,party\nx,y,u\ny,x,v\n")
    with pytest.raises(AugbayesError, match="--names needs you to read the table first"):
        TAN().fit(folder, "party")


def test_a_notice_about_one_of_several_sets_names_it_and_points_at_the_caller():
    with pytest.warns(AugbayesWarning, match="^eyes: Classes with fewer rows") as caught:
        compare({"eyes": load_dataset("lenses")})
    assert [each.filename for each in caught] == [__file__]
