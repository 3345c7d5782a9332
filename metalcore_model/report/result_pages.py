"""The pages of `evaluate --html` and `compare --html`."""

from collections.abc import Sequence

from metalcore_model.evaluation import Evaluation
from metalcore_model.report import result_text, tables
from metalcore_model.report.rendering import render
from metalcore_model.report.tracks import ShownTrack, page_data


def results_page(
    template: str,
    results: Sequence[Evaluation],
    tracks: Sequence[ShownTrack],
    **values: object,
) -> str:
    """Fill in evaluation.html or comparison.html. `tracks` are the examples'."""
    codes = tables.subgenre_codes(results)
    return render(
        template,
        styles=["results.css"],
        scripts=["tracks.js", "results.js"],
        evaluations=results,
        text=result_text,
        tables=tables,
        tracks=tracks,
        codes=codes,
        data=page_data(tracks, codes),
        **values,
    )
