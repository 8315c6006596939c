from ssl_exp.report.page import render
from ssl_exp.report.plots.calibration import calibration_plot


def test_a_template_from_another_folder_escapes_values_and_embeds_plots(tmp_path):
    template = tmp_path / "mine.html"
    template.write_text(
        '{% extends "page.html" %}{% block body %}{{ name }}{{ png | image(name) }}{% endblock %}'
    )
    png = calibration_plot([0.6, float("nan"), 0.9], [0.5, float("nan"), 0.92], [10, 0, 80])
    page = render(template, name='"><script>', png=png)
    assert "<script>" not in page
    assert page.count("&#34;&gt;&lt;script&gt;") == 2
    assert 'src="data:image/png;base64,iVBOR' in page
