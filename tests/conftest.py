import json
import os
import signal
from dataclasses import dataclass

import pytest
from hypothesis import settings

from rosenblatt.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The tests read English messages, whatever language the developer has chosen.
os.environ.pop("ROSENBLATT_LANG", None)
os.environ["LANGUAGE"] = "en"

# Modules and tests that `pytest -m "not slow"` leaves out, so that it takes under half a minute.
SLOW = {
    "test_any_size.py",
    "test_auto_margin.py",
    "test_check.py",
    "test_cluster_command.py",
    "test_cluster_fit.py",
    "test_cluster_versions.py",
    "test_cluster_workers.py",
    "test_compile_cache.py",
    "test_decoding.py",
    "test_diagnosis.py",
    "test_docs.py",
    "test_extreme_numbers.py",
    "test_interop.py",
    "test_joint.py",
    "test_many_categories.py",
    "test_onnx.py",
    "test_serving_guide.py",
    "test_text.py",
    "test_an_old_processor_gets_the_same_findings",
    "test_description.py",
    "test_exercises.py",
    "test_fonts.py",
    "test_kernel.py",
    "test_no_bias.py",
    "test_play_browser.py",
    "test_play_server.py",
    "test_repeat.py",
    "test_trace_pictures.py",
    "test_libsvm.py",
    "test_long_files.py",
    "test_plots.py",
    "test_quality.py",
    "test_random_tables.py",
    "test_scanner.py",
    "test_status.py",
    "test_stream_parts.py",
    "test_streaming.py",
    "test_survival.py",
    "test_threads.py",
    "test_trace_page.py",
    "test_a_row_of_totals",
    "test_a_small_witness_is_found_in_wide_data",
    "test_everything_agrees_with_the_exact_oracle",
    "test_latex_compiles_and_fits_the_page",
    "test_memory_follows_the_file_and_not_the_categories",
    "test_mutated_contents_give_a_result_or_a_message",
    "test_only_the_first_run_compiles_and_none_imports_scikit_learn",
    "test_scikit_learns_checks",
    "test_saved.py",
    "test_models_and_options_of_the_other_kind",
    "test_pruning_the_search_of_many_tags_changes_nothing",
    "test_the_commands_do_not_import_scikit_learn",
    "test_the_weights_and_predictions_are_those_of_the_rule",
    "test_the_words_join_back_to_the_text",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW & {item.path.name, item.name.partition("[")[0]}:
            item.add_marker(pytest.mark.slow)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    """Keep the files that a test writes out of the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as usage:
            code = usage.code
        return Outcome(code, *capsys.readouterr())

    return run
