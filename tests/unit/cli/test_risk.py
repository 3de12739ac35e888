def test_fit_model_changes_model_only_with_adopt(run_cli, run_cli_json, create_study):
    create_study(60, is_labeled=True)
    [previous] = run_cli_json("risk", "show", "ward")
    [fitted] = run_cli_json("risk", "fit", "ward")
    assert fitted["figures"]["row_count"] == 60
    assert run_cli_json("risk", "show", "ward") == [previous]
    assert "60 abstracts" in " ".join(run_cli("risk", "fit", "ward", "--adopt")[1].split())
    assert run_cli_json("risk", "show", "ward") == [fitted]
    assert "no risk model" in run_cli("risk", "reset", "ward")[2]
    assert run_cli_json("risk", "show", "ward") == [None]
    assert "risk fit" in run_cli("risk", "show", "ward")[1]


def test_fit_model_with_too_few_labels_exits_2(run_failing_cli, create_study):
    create_study(3, is_labeled=True)
    assert "50" in run_failing_cli("risk", "fit", "ward")


def test_show_model_without_study_prints_bundled_coefficients(run_cli, run_cli_json):
    [record] = run_cli_json("risk", "show")
    stdout = run_cli("risk", "show")[1]
    assert stdout.startswith(f"Risk model {record['id']}\n")
    assert [name for name in record["coefficients"]["shared"] if name not in stdout] == []
