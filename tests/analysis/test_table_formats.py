import csv

from markdown_it import MarkdownIt

from cloudir.analysis.table_formats import Estimate, Table


def test_a_long_heading_is_stacked_so_that_a_wide_table_fits(tmp_path):
    Table("t", "Caption", [{"rouge_l_zero_shot": 1}]).write(tmp_path)
    assert r"\shortstack{rouge l\\zero shot}" in (tmp_path / "t.tex").read_text("utf-8")


def test_names_stay_text_in_every_format(tmp_path):
    name = r"=a_b|<i>&*50%*\x"
    Table("t", "Caption", [{"model": name, "top1": Estimate(12.34, 11, 14)}]).write(tmp_path)
    page = MarkdownIt().enable("table").render((tmp_path / "t.md").read_text("utf-8"))
    assert r"<td>=a_b|&lt;i&gt;&amp;*50%*\x</td>" in page
    assert "12.3 ±1.5" in page
    latex = r"=a\_b\textbar{}\textless{}i\textgreater{}\&*50\%*\textbackslash{}x & 12.3 $\pm$1.5 \\"
    assert latex in (tmp_path / "t.tex").read_text("utf-8").splitlines()
    assert list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8").splitlines())) == [
        {"model": f"'{name}", "top1": "12.34", "top1_low": "11", "top1_high": "14"}
    ]
