"""Write NAME.sqlite3, a database with every kind of row, and NAME.json, what it prints.

Run it once for each new format, with the xsmall checkpoint:

    python tests/formats/write_fixture.py NAME

`populate_database` uses only commands of format 1, so that tests can compare what it stores.
"""

import json
import os
import shutil
import sys
from contextlib import chdir, redirect_stdout
from dataclasses import asdict
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory

from xai_core import api
from xai_core.cli.main import main

SETTINGS = ("--model", "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "--budget", "16")
CHECKS = ("--checks", "patterns,flip,stability,faithfulness,sanity")
METHODS = "shap,lime,occlusion,input_x_gradient,attention_x_gradient,integrated_gradients"
PERCENTILE = 35
INPUT_FILES = {
    "ward.csv": "id,abstract,label\n"
    "heart,Aspirin after myocardial infarction lowered the risk of a second heart attack among "
    "elderly smokers whose coronary arteries had been narrowed for several years before "
    "bypass surgery was first offered.,cardiovascular\n"
    "liver,Ultrasound found small hepatic tumours in nine cirrhotic patients and each underwent "
    "resection; two later developed jaundice with ascites while five remained free from cancer "
    "at their last outpatient visit.,nervous;digestive\n"
    "erased,Colonoscopy showed ulcers in the sigmoid colon.,\n"
    "unlabeled,Seizures stopped after valproate.,\n"
    "rejected,the of,general\n",
    "pending.csv": "id,abstract,label\nunclassified,Migraine with aura in pregnancy.,nervous\n",
    "standalone.txt": "Metastases appeared in the lungs or bones of nineteen women after breast "
    "surgery; chemotherapy slowed their spread but did not lengthen survival beyond that seen with "
    "radiation given at 5 µSv doses.",
}


BLIND_FILE = (
    "id,abstract,ward\n"
    "ulcer,Peptic ulcers healed after omeprazole.,=A1\n"
    "empty,,B\n"
    "glioma,Gliomas recurred after radiotherapy.,C\n"
    "angina,Angina eased after angioplasty.,D\n"
)


def run_command(*arguments):
    """Run the command line with `arguments`, and return its stdout."""
    stdout = TextIOWrapper(BytesIO(), "utf-8", write_through=True)
    with redirect_stdout(stdout):
        assert main(arguments) == 0, arguments
    return stdout.buffer.getvalue().decode()


def run_json_command(*arguments):
    """Run the command line with `arguments` and `--json`, and return the objects that it prints."""
    return [json.loads(line) for line in run_command(*arguments, "--json").splitlines()]


def populate_database(settings):
    """Store studies, cases and log entries under the profile `settings`, and return the case IDs.

    The input files are written to the working directory.
    """
    for name, content in INPUT_FILES.items():
        Path(name).write_text(content, "utf-8")
    run_command("review", "rules", "--percentile", str(PERCENTILE))
    run_ward = ("study", "run", "ward.csv", "--name", "ward", "--explain", "4", "--seed", "3")
    [study] = run_json_command(*run_ward, *settings, *CHECKS)
    run_command("study", "run", "pending.csv", "--name", "pending", "--estimate", *settings)
    [standalone] = run_json_command(
        "explain", "standalone.txt", "--methods", METHODS, *settings, *CHECKS
    )
    case_ids = {case["id"]: case["case"] for case in [*study["cases"], standalone]}
    patterns = ("--confirm", "hypersensitivity", "--reject", "overlap")
    for action, name, reviewer, *options in (
        ("flag", "standalone", "first", "--note", "Très court; 5 µg"),
        ("decide", "standalone", "first", "--label", "neoplasms", *patterns),
        ("decide", "standalone", "second", "--label", "none", "--note", "=1+1"),
        ("decide", "liver", "first", "--label", "ambiguous"),
        ("decide", "heart", "second", "--label", "escalate"),
        ("flag", "erased", "second", "--note", "To be erased"),
        ("erase", "erased", "third"),
    ):
        run_command("review", action, case_ids[name], "--reviewer", reviewer, *options)
    del case_ids["erased"]
    return list(case_ids.values())


def populate_workflow():
    """Store a blind review with an adjudication and an undo, a policy and a risk model."""
    Path("blind.csv").write_text(BLIND_FILE, "utf-8")
    run_command("study", "run", "blind.csv", "--name", "blind", *SETTINGS)
    api.adopt_risk_model("blind", api.open_study("fast").profile.risk_model)
    sample = run_json_command("review", "sample", "blind", "--size", "2", "--reviewers", "a,b")
    agreed_id, disputed_id = (record["case"] for record in sample)
    for action, case_id, reviewer, *options in (
        ("decide", agreed_id, "a", "--label", "nervous"),
        ("undo", agreed_id, "a"),
        ("decide", agreed_id, "a", "--label", "digestive"),
        ("decide", agreed_id, "b", "--label", "digestive"),
        ("decide", disputed_id, "a", "--label", "general"),
        ("decide", disputed_id, "b", "--label", "nervous"),
        ("adjudicate", disputed_id, "c", "--label", "neoplasms"),
    ):
        run_command("review", action, case_id, "--reviewer", reviewer, *options)
    run_command("study", "policy", "blind", "--max-error", "0.2")


def read_outputs(case_ids):
    """Return what the commands print for the database, and the records of `case_ids`."""
    return {
        "percentile": PERCENTILE,
        "study": run_json_command("study", "show", "ward")[0],
        "unfinished_study": run_json_command("study", "show", "pending")[0],
        "study_csv": run_command("study", "show", "ward", "--csv"),
        "queue": run_json_command("review", "list"),
        "log": run_json_command("review", "export"),
        "log_csv": run_command("review", "export"),
        "blind_study": run_json_command("study", "show", "blind")[0],
        "final_labels": [asdict(row) for row in api.iter_final_labels("blind")],
        "cases": {case_id: api.case_record(api.open_case(case_id)) for case_id in case_ids},
    }


def remove_sentences(record):
    """Return `record` without the sentences that are composed on reading, and may be reworded."""
    return {key: value for key, value in record.items() if key not in {"reasons", "risk_reason"}}


def write_fixture(name):
    """Write the files of the fixture `name` beside this script."""
    output_directory = Path(__file__).absolute().parent
    with TemporaryDirectory() as home, chdir(home):
        os.environ["XAI_AUDIT_HOME"] = home
        case_ids = populate_database(SETTINGS)
        populate_workflow()
        outputs = read_outputs(case_ids)
        shutil.copyfile("data/audit.sqlite3", output_directory / f"{name}.sqlite3")
    outputs = json.loads(json.dumps(outputs), object_hook=remove_sentences)
    (output_directory / f"{name}.json").write_text(f"{json.dumps(outputs)}\n")


if __name__ == "__main__":
    write_fixture(sys.argv[1])
